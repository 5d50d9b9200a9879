import type { Definition } from '../../definitions/edit/with-dashboard.js';

/** `body` is null to delete. */
export interface Change extends Definition {
  /** The version that the author saw; 0 if they believe that it is new. */
  basedOn: number;
  /** Its name so far, if it is being renamed. */
  was?: string;
  /** For one that is brought back after its deletion. */
  identity?: number;
  /** Whether it only follows another's new name. */
  isFollowing?: boolean;
}
