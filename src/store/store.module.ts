import { Global, Module, type DynamicModule, type OnApplicationShutdown } from '@nestjs/common';
import { EntityManager } from 'typeorm';
import { SettingRepository } from './setting.repository.js';
import { Store } from './store.js';

@Global()
@Module({})
export class StoreModule implements OnApplicationShutdown {
  constructor(private readonly store: Store) {}

  /** Takes over a store that is open, and closes it last of all. */
  static forRoot(store: Store): DynamicModule {
    const providers = [
      { provide: Store, useValue: store },
      { provide: EntityManager, useValue: store.db },
      SettingRepository,
    ];
    return { module: StoreModule, providers, exports: providers };
  }

  onApplicationShutdown(): Promise<void> {
    return this.store.close();
  }
}
