import { readdirSync, readFileSync } from 'node:fs';
import { Injectable } from '@nestjs/common';
import type { Response } from 'express';
import Handlebars from 'handlebars';
import { may, type Role, type VisitorRequest } from '../../auth/roles.js';
import { DeliveryRepository } from '../../events/deliveries/delivery.repository.js';
import { Health } from '../../monitor/worker/health.js';
import { cached } from '../../support/collections.js';
import { Clock } from '../../support/time.js';
import { bannersFor } from './banners.js';
import { anchoredAt } from './forms/markup.js';
import { withRefusal } from './forms/refill.js';
import { refusalOf } from './forms/refusal.js';
import { pageOf, sentForm } from './forms/sent-form.js';
import { typedIn } from './forms/unsent.js';
import { HELPERS } from './helpers.js';
import type { Page } from './reply.js';

export const NOTICE_COOKIE = 'assay_notice';
const PARTIALS = new URL('partials/', import.meta.url);
const LAYOUT = new URL('layout.hbs', import.meta.url);

@Injectable()
export class Views {
  readonly menu: { label: string; path: string; role?: Role }[] = [
    { label: 'Overview', path: '/' },
    { label: 'Incidents', path: '/incidents' },
    { label: 'Violations', path: '/violations', role: 'steward' },
    { label: 'Improvement', path: '/improvement' },
    { label: 'Coverage', path: '/coverage', role: 'steward' },
    { label: 'Rule manager', path: '/definitions' },
    { label: 'System', path: '/system' },
  ];
  private readonly engine = Handlebars.create();
  private readonly templates = new Map<string, Handlebars.TemplateDelegate>();

  constructor(
    private readonly health: Health,
    private readonly deliveries: DeliveryRepository,
    private readonly clock: Clock,
  ) {
    this.engine.registerHelper(HELPERS);
    for (const file of readdirSync(PARTIALS)) {
      this.engine.registerPartial(file.replace('.hbs', ''), readFileSync(new URL(file, PARTIALS), 'utf8').trimEnd());
    }
  }

  /** A refused form goes back into its page. `isOwnPage` is false for what is shown in place of that. */
  async render(page: Page, request: VisitorRequest, response: Response, isOwnPage = true): Promise<string> {
    const { template, title, data, status } = page;
    const refusal = isOwnPage ? refusalOf(request) : undefined;
    const sent = sentForm(request);
    const { visitor, snapshot, path, originalUrl } = request;
    const notice: unknown = request.cookies[NOTICE_COOKIE];
    if (notice) response.clearCookie(NOTICE_COOKIE);
    const section = path.startsWith('/tasks/') ? '/' : `/${path.split('/')[1]}`;
    const context = {
      visitor,
      access: snapshot.access,
      title,
      path,
      // The answer to a post has no address of its own.
      here: request.method === 'POST' ? pageOf(sent) : originalUrl,
      sent,
      query: { ...request.query },
      now: this.clock.now(),
      zone: snapshot.config.timezone,
      ...data,
    };
    const drawn = this.template(template)(context);
    const body = refusal ? anchoredAt(drawn, path) : drawn;
    const refilled = refusal && withRefusal(body, refusal);
    const frame = {
      body: refilled ?? body,
      formless: refusal && !refilled && { message: refusal.message, typed: typedIn(refusal.form) },
      menu: this.menu
        .filter(({ role = 'viewer' }) => may(visitor, role))
        .map((item) => ({ ...item, isCurrent: item.path === section })),
      banners:
        visitor && status < 500
          ? bannersFor(this.health, snapshot, await this.deliveries.troubles(snapshot.access.seen))
          : [],
      notice: visitor && notice,
    };
    response.status(refusal?.status ?? status);
    return this.template(LAYOUT)({ ...context, ...frame });
  }

  private template(url: URL): Handlebars.TemplateDelegate {
    return cached(this.templates, url.href, () =>
      this.engine.compile(readFileSync(url, 'utf8'), { preventIndent: true }),
    );
  }
}
