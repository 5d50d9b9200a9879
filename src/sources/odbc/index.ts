import { Count, Text } from '../../options/decorators.js';
import { UNKNOWN_SYNTAX } from '../../sql/lexer.js';
import { rememberSecretsOfConnection } from '../../support/secrets.js';
import { SourceOptions, type SourceType } from '../source.js';

class OdbcOptions extends SourceOptions {
  @Text("The driver's connection string, such as DSN=warehouse;UID=assay;PWD=secret.", {
    required: true,
    // The text itself is never repeated: it may hold a password.
    check: (text) =>
      /(^|;)\s*(driver|(file)?dsn)\s*=/i.test(text)
        ? undefined
        : 'must name a Driver or a DSN, as in DSN=warehouse;UID=assay.',
  })
  connection!: string;
  @Count('The most rows that a run fetches from one table.') rowLimit = 50_000_000;
}

export const odbc: SourceType<OdbcOptions> = {
  name: 'odbc',
  summary: "Any database, through its maker's ODBC driver.",
  schemes: ['odbc'],
  Options: OdbcOptions,
  syntax: UNKNOWN_SYNTAX,
  async open(options, settings) {
    rememberSecretsOfConnection(options.connection);
    return (await import('./source.js')).OdbcSource.start(options, settings);
  },
};
