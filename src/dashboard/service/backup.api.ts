import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { Controller, Post, StreamableFile } from '@nestjs/common';
import { ApiTags } from '@nestjs/swagger';
import { createScratchFolder } from '../../sources/duckdb/scratch-folder.js';
import { writeBackup } from '../../store/backup/write.js';
import { Store } from '../../store/store.js';
import { Operation } from '../shell/operation.js';

@Controller('api/backup')
@ApiTags('Service')
export class BackupApi {
  constructor(private readonly store: Store) {}

  /** It goes to a file first, so that a slow download cannot hold the store. */
  @Post()
  @Operation('The whole store, for "assay restore".', { mediaType: 'application/gzip' })
  async backup(): Promise<StreamableFile> {
    const folder = createScratchFolder();
    const path = join(folder.path, 'backup');
    await writeBackup((work) => this.store.longSnapshot(work), path).catch(
      (error: unknown) => (folder.remove(), Promise.reject(error)),
    );
    return new StreamableFile(
      createReadStream(path).on('close', () => folder.remove()),
      { type: 'application/gzip' },
    );
  }
}
