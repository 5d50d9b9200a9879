import { setMaxListeners } from 'node:events';
import { Injectable, type OnModuleDestroy } from '@nestjs/common';

/** Ends whatever still waits for a source or a receiver when the application closes. */
@Injectable()
export class Shutdown implements OnModuleDestroy {
  private readonly controller = new AbortController();
  readonly signal = this.controller.signal;

  constructor() {
    setMaxListeners(0, this.signal);
  }

  onModuleDestroy(): void {
    this.controller.abort(new Error('Assay was stopped'));
  }
}
