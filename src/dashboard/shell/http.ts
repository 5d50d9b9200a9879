import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { NestExpressApplication } from '@nestjs/platform-express';
import { DocumentBuilder, SwaggerModule, type OpenAPIObject } from '@nestjs/swagger';
import cookieParser from 'cookie-parser';
import express, { type NextFunction, type Request, type Response } from 'express';
import helmet from 'helmet';
import { AuditService } from '../../auth/audit.service.js';
import type { VisitorRequest } from '../../auth/roles.js';
import { ConfigService } from '../../monitor/config/config.service.js';
import { VERSION } from '../../support/version.js';
import { ApiDescription } from '../service/service.api.js';

const LARGEST_BODY = '1mb';
const OWN = ["'self'"];
const POLICY = {
  defaultSrc: ["'none'"],
  scriptSrc: OWN,
  styleSrc: OWN,
  imgSrc: OWN,
  frameSrc: OWN,
  connectSrc: OWN,
  formAction: OWN,
  baseUri: ["'none'"],
  frameAncestors: ["'none'"],
};

/** Headers, parsers and static files. */
export function configureHttp(app: NestExpressApplication, trustProxy?: string): void {
  if (trustProxy) app.set('trust proxy', /^\d+$/.test(trustProxy) ? Number(trustProxy) : trustProxy);
  // Under no-referrer, browsers would send `Origin: null` with forms. HSTS is for the TLS proxy to decide.
  app.use(
    helmet({
      contentSecurityPolicy: { useDefaults: false, directives: POLICY },
      referrerPolicy: { policy: 'same-origin' },
      strictTransportSecurity: false,
    }),
  );
  // Chart.js does not export its browser build.
  const chartJs = join(dirname(createRequire(import.meta.url).resolve('chart.js')), 'chart.umd.min.js');
  app.use('/assets/vendor/chart.umd.min.js', (_: Request, response: Response) =>
    response.sendFile(chartJs, { dotfiles: 'allow' }),
  );
  app.use('/assets', express.static(fileURLToPath(new URL('../assets', import.meta.url))));
  const configs = app.get(ConfigService);
  app.use((request: VisitorRequest, response: Response, next: NextFunction) => {
    request.snapshot = configs.current;
    response.set('Cache-Control', 'no-store');
    next();
  });
  app.use(
    cookieParser(),
    express.json({ limit: LARGEST_BODY }),
    express.urlencoded({ extended: false, limit: LARGEST_BODY, parameterLimit: 5000 }),
  );
  app.use(app.get(AuditService).watch);
  app.get(ApiDescription).describe = () => describeApi(app);
}

function describeApi(app: NestExpressApplication): OpenAPIObject {
  const heading = new DocumentBuilder()
    .setTitle('Assay')
    .setVersion(VERSION)
    .addBearerAuth({ type: 'http', bearerFormat: 'opaque' })
    .addSecurityRequirements('bearer')
    .build();
  const document = SwaggerModule.createDocument(app, heading);
  const paths = Object.entries(document.paths).filter(([path]) => /^\/(api\/|healthz|metrics)/.test(path));
  return { ...document, paths: Object.fromEntries(paths) };
}
