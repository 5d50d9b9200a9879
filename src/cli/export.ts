import { buildConfig } from '../definitions/bind/build-config.js';
import { exportedYaml } from '../definitions/export/to-yaml.js';
import { readConfigFiles } from '../definitions/load/config-files.js';
import { ConfigService } from '../monitor/config/config.service.js';
import { hasStore, type CommonOptions } from './common.js';
import { readDaemon } from './daemon-client.js';
import { withMonitor } from './with-monitor.js';

export async function run(_: string[], options: CommonOptions): Promise<void> {
  const files = await readConfigFiles(options.config);
  buildConfig(files);
  const yaml = (await hasStore(options))
    ? await withMonitor(options, {
        here: async (monitor) => exportedYaml(files.written, monitor.get(ConfigService).current),
        there: async (daemon) => (await readDaemon<{ yaml: string }>(daemon, '/api/export')).yaml,
      })
    : exportedYaml(files.written, {});
  process.stdout.write(yaml);
}
