import 'reflect-metadata';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { type DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestExpressApplication } from '@nestjs/platform-express';
import { ConfigService } from './monitor/config/config.service.js';
import { Worker } from './monitor/worker/worker.js';
import { codeOf, messageOf, UserError } from './support/errors.js';
import { rememberSecret } from './support/secrets.js';
import { AccountsService } from './auth/accounts.service.js';
import { newSecret } from './auth/passwords.js';
import { DashboardModule } from './dashboard/dashboard.module.js';
import { configureHttp } from './dashboard/shell/http.js';
import { type AppOptions, openApp, NEST_OPTIONS } from './app.module.js';
import { Store } from './store/store.js';

interface DaemonOptions extends AppOptions {
  host: string;
  port: number;
  adminPassword?: string;
  apiToken?: string;
  trustProxy?: string;
  modules?: DynamicModule[];
}

export interface Daemon {
  app: NestExpressApplication;
  url: string;
  /** Present while no admin has a password. */
  setupUrl?: string;
  /** Gives the reason if the embedded store ends, which only a restart can mend. */
  storeEnded: Promise<Error>;
  /** Starts the schedule. Until then the daemon only answers requests. */
  start(): Promise<void>;
  stop(): Promise<void>;
}

export function openDaemon(options: DaemonOptions): Promise<Daemon> {
  const { host, port, adminPassword, apiToken, trustProxy, modules = [] } = options;
  rememberSecret(apiToken);

  return openApp(options, [DashboardModule, ...modules], async (root) => {
    const app = await NestFactory.create<NestExpressApplication>(root, {
      ...NEST_OPTIONS,
      bodyParser: false,
      forceCloseConnections: true,
    });
    const [accounts, configs] = [app.get(AccountsService), app.get(ConfigService)];
    configureHttp(app, trustProxy);
    await app.init();
    const setupSecret = await accounts.prepare(adminPassword);
    const token = newSecret();
    accounts.processTokens.set('command line', token);
    if (apiToken) accounts.processTokens.set('ASSAY_API_TOKEN', apiToken);

    await app.listen(port, host).catch((error: unknown) => {
      throw new UserError(
        codeOf(error) === 'EADDRINUSE'
          ? `Port ${port} is in use. Choose another with --port.`
          : `Cannot listen on ${host}:${port}: ${messageOf(error)}.`,
      );
    });
    const url = urlOf((app.getHttpServer() as Server).address() as AddressInfo);
    configs.listeningAt(url);
    const { embedded } = app.get(Store);
    embedded?.lock.announce({ url, token });
    return {
      app,
      url,
      setupUrl: setupSecret && `${configs.current.baseUrl}/setup/${setupSecret}`,
      storeEnded: embedded?.thread.ended ?? new Promise(() => undefined),
      start: () => app.get(Worker).start(),
      stop: () => app.close(),
    };
  });
}

function urlOf({ address, family, port }: AddressInfo): string {
  const host = address === '0.0.0.0' || address === '::' ? '127.0.0.1' : family === 'IPv6' ? `[${address}]` : address;
  return `http://${host}:${port}`;
}
