import 'reflect-metadata';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Module, type DynamicModule } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestExpressApplication } from '@nestjs/platform-express';
import { onFoundation, type Foundation } from './monitor/foundation.js';
import { ConfigService } from './monitor/config/config.service.js';
import { MonitorModule } from './monitor/monitor.module.js';
import { Worker } from './monitor/worker/worker.js';
import { codeOf, messageOf, UserError } from './support/errors.js';
import { rememberSecret } from './support/secrets.js';
import { AccountsService } from './auth/accounts.service.js';
import { ACCESS_ENTITIES } from './auth/entities.js';
import { newSecret } from './auth/passwords.js';
import { DashboardModule } from './dashboard/dashboard.module.js';
import { configureHttp } from './dashboard/shell/http.js';

export interface DaemonOptions extends Omit<Foundation, 'store'> {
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
  /** Starts the schedule. Until then the daemon only answers requests. */
  start(): Promise<void>;
  stop(): Promise<void>;
}

@Module({})
class DaemonModule {}

export function openDaemon(options: DaemonOptions): Promise<Daemon> {
  const { settings, host, port, adminPassword, apiToken, trustProxy, modules = [] } = options;
  rememberSecret(apiToken);

  async function build(foundation: Foundation): Promise<Daemon> {
    const { store } = foundation;
    const root = { module: DaemonModule, imports: [MonitorModule.on(foundation), DashboardModule, ...modules] };
    const app = await NestFactory.create<NestExpressApplication>(root, {
      logger: false,
      bodyParser: false,
      abortOnError: false,
      forceCloseConnections: true,
    });
    const [live, accounts, worker] = [app.get(ConfigService), app.get(AccountsService), app.get(Worker)];
    configureHttp(app, trustProxy);
    await live.load();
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
    const url = (settings.url = urlOf((app.getHttpServer() as Server).address() as AddressInfo));
    store.embedded?.lock.announce({ url, token });
    return {
      app,
      url,
      setupUrl: setupSecret && `${live.baseUrl}/setup/${setupSecret}`,
      start: () => worker.start(),
      async stop() {
        await worker.stop();
        await app.close();
        await store.close();
      },
    };
  }
  return onFoundation(options, build, ACCESS_ENTITIES);
}

function urlOf({ address, family, port }: AddressInfo): string {
  const host = address === '0.0.0.0' || address === '::' ? '127.0.0.1' : family === 'IPv6' ? `[${address}]` : address;
  return `http://${host}:${port}`;
}
