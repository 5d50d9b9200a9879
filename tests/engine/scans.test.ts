import { loadConfig } from '../../src/definitions/bind/load-config.js';
import { planTask } from '../../src/engine/plan/plan-task.js';
import { withSources } from '../../src/sources/open-sources.js';
import { planScans, scanSql } from '../../src/sources/scan.js';
import { FILES, named, NOW, Project } from '../helpers/project.js';

test('row rules and metrics share one scan, and equal measures are computed once', async () => {
  const rules = named({
    a: { kind: 'required', field: 'n' },
    b: { kind: 'range', field: 'n', min: 0, where: "{t} = 'x'" },
    c: { kind: 'pattern', field: 't', match: 'x' },
    d: { kind: 'metric', metric: 'sum', field: 'n', min: 0 },
    e: { kind: 'metric', metric: 'mean', field: 'n', min: 0 },
    f: { kind: 'metric', metric: 'doubled', min: 0 },
    g: { kind: 'freshness', field: 'day', maxAge: '1d' },
  });
  const project = new Project({
    'a.csv': 'n,t,day\n1,x,2027-01-01\n',
    'assay.yaml': {
      sources: FILES,
      metrics: { doubled: { sql: '2 * max({n})' } },
      tasks: { t: { source: 'data', table: 'a.csv', rules } },
    },
  });
  const config = await loadConfig(project.configPath);
  const { checks } = await withSources(config.sources, {}, (sources) =>
    planTask(config.tasks.get('t'), { sources, now: NOW }),
  );
  const scans = planScans(checks.map(({ plan }) => plan.need));
  expect(scans).toHaveLength(1);
  expect(scanSql(scans[0]).match(/sum\(/g)).toHaveLength(1);
});
