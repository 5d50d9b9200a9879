// Pinned to 1.5, which has no types: 1.6 crashes Node 20 as it loads.
declare module 'fs-native-extensions' {
  /** Takes an exclusive lock, which lasts until the descriptor is closed. False if another holds it. */
  export function tryLock(descriptor: number): boolean;
}
