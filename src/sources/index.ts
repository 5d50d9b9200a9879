import { files } from './files/index.js';
import { mysql } from './mysql/index.js';
import { odbc } from './odbc/index.js';
import { postgres } from './postgres/index.js';
import type { SourceType } from './source.js';
import { trino } from './trino/index.js';

export const SOURCE_TYPES: SourceType[] = [postgres, mysql, trino, odbc, files];
