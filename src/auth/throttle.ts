import { Injectable } from '@nestjs/common';
import { Clock, MINUTE } from '../support/time.js';

const WINDOW = 10 * MINUTE;
// A guesser at one address must not be able to lock a user out everywhere, so the limit for a name alone is higher.
const LIMITS = { pair: 5, address: 30, name: 100 };

export const TOO_MANY = 'Too many attempts. Wait ten minutes.';

/** Slows down the guessing of passwords. */
@Injectable()
export class Throttle {
  private attempts: { name: string; address: string; at: number }[] = [];

  constructor(private readonly clock: Clock) {}

  /** Counts an attempt before its password is checked, so that parallel guesses count too. False if it is one too many. */
  admit(name: string, address: string): boolean {
    const now = this.clock.now().getTime();
    this.attempts = this.attempts.filter(({ at }) => now - at < WINDOW);
    const fromAddress = this.attempts.filter((attempt) => attempt.address === address);
    const isOver =
      fromAddress.length >= LIMITS.address ||
      fromAddress.filter((attempt) => attempt.name === name).length >= LIMITS.pair ||
      this.attempts.filter((attempt) => attempt.name === name).length >= LIMITS.name;
    if (!isOver) this.attempts.push({ name, address, at: now });
    return !isOver;
  }

  forgive(name: string, address: string): void {
    this.attempts = this.attempts.filter((attempt) => attempt.name !== name || attempt.address !== address);
  }
}
