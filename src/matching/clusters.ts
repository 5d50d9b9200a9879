/** A steward's word that some rows are not the same: for each such verdict on a row, the side that the row is on. */
export type Sides = ReadonlyMap<number, number>;

/** Numbers that are joined into clusters, but never across a verdict. Only those that have been joined take memory. */
export class Clusters {
  private readonly roots = new Map<number, number>();
  private readonly members = new Map<number, number[]>();
  private readonly sides: Map<number, Sides>;

  constructor(verdicts: Iterable<[member: number, Sides]> = []) {
    this.sides = new Map(verdicts);
  }

  rootOf(member: number): number {
    return this.roots.get(member) ?? member;
  }

  /** The earliest to join come first. */
  membersWith(member: number): readonly number[] {
    return this.members.get(this.rootOf(member)) ?? [member];
  }

  /** Those of two members or more. */
  all(): Iterable<readonly number[]> {
    return this.members.values();
  }

  /** False if a verdict keeps them apart. */
  join(a: number, b: number): boolean {
    const [root, other] = [this.rootOf(a), this.rootOf(b)];
    if (root === other) return true;
    const [members, joining] = [this.members.get(root) ?? [root], this.membersWith(other)];
    if (members.length < joining.length) return this.join(b, a);
    const [sides, brought] = [this.sides.get(root), this.sides.get(other)];
    if (brought) {
      if ([...brought].some(([verdict, side]) => (sides?.get(verdict) ?? side) !== side)) return false;
      this.sides.set(root, new Map([...(sides ?? []), ...brought]));
    }
    for (const member of joining) {
      this.roots.set(member, root);
      members.push(member);
    }
    this.members.set(root, members).delete(other);
    return true;
  }
}
