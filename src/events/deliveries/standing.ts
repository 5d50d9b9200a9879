/** How an incident stands at the moment when a notice about it is to go out. */
export interface Standing {
  id: number;
  /** Whether it is silenced, or has come back in a silence and nobody has been told of that yet. */
  isHeld: boolean;
  /** Whether it was mended, or what it was about has gone. */
  isOver: boolean;
  /** Whether a later incident of its subject is open, and has been told. */
  hasReopened: boolean;
  /** The actions that were to tell of its trouble. */
  told: string[];
  heardBy: string[];
  /** Those who have heard of the later incident that is open, perhaps through another action. */
  heardAgainBy: string[];
  /** Those who were to hear of it, and never have. */
  missedBy: string[];
}
