import { Controller, Get, Header, Module, Param, Query, type DynamicModule } from '@nestjs/common';
import { Page } from '../dashboard/shell/reply.js';
import { OptionalId } from '../dashboard/shell/request.js';
import { NotFound } from '../support/errors.js';
import { Mailbox } from './mailbox.js';

class MailQuery {
  @OptionalId() mail?: number;
}

@Controller('mailbox')
class MailboxController {
  constructor(private readonly mailbox: Mailbox) {}

  @Get()
  list(@Query() { mail: id }: MailQuery): Page {
    const mails = this.mailbox.mails.toReversed();
    const shown = mails.find((mail) => mail.id === id) ?? mails[0];
    return new Page(new URL('mailbox.hbs', import.meta.url), 'Mailbox', { mails, shown });
  }

  /** Mail is styled inline, so it gets a policy of its own, in which no script runs. */
  @Get(':id')
  @Header('Content-Security-Policy', "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'")
  body(@Param('id') id: string): string {
    const mail = this.mailbox.mails[Number(id) - 1];
    if (!mail) throw new NotFound('There is no such mail.');
    return mail.html.replace('<head>', '<head><base target="_top">');
  }
}

@Module({ controllers: [MailboxController] })
export class MailboxModule {
  static of(mailbox: Mailbox): DynamicModule {
    return { module: MailboxModule, providers: [{ provide: Mailbox, useValue: mailbox }] };
  }
}
