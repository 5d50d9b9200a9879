import Ajv from 'ajv';
import { BAD, scenario } from '../helpers/scenario.js';

/** A schema in which a property that is not described is an error. */
function strict(schema) {
  if (Array.isArray(schema)) return schema.map(strict);
  if (typeof schema !== 'object' || !schema) return schema;
  const copy = Object.fromEntries(Object.entries(schema).map(([key, value]) => [key, strict(value)]));
  return copy.properties ? { ...copy, additionalProperties: false } : copy;
}

test('every route answers as its description says', async () => {
  const rules = {
    positive: { kind: 'range', field: 'n', min: 0 },
    total: { kind: 'metric', metric: 'sum', field: 'n', min: 0 },
    frozen: { kind: 'unchanged' },
  };
  const { daemon, hook, runOn, project } = await scenario(({ hook }) => ({
    target: 99,
    actions: { hook: { type: 'webhook', url: hook.url } },
    ruleSets: { basics: [{ name: 'present', kind: 'required', field: 'id' }] },
    task: { key: 'id', owner: 'finance', rules },
    tasks: {
      daily: { source: 'data', table: 'days.csv', window: 'day', rules: ['basics'] },
      twice: { source: 'data', table: 'twice.csv', key: 'id', rules: [{ kind: 'duplicates', similar: ['name'] }] },
      drops: { source: 'data', tables: ['drop*.csv'], rules: ['basics'] },
    },
  }));
  hook.answer = 503;
  const { id: run } = await runOn(BAD);
  await daemon.start();

  const description = await daemon.get('/api/openapi.json');
  const components = strict(description.components);
  const ajv = new Ajv({ strict: false, validateFormats: false });
  const faultsOf = (schema, value) => (ajv.validate({ ...strict(schema), components }, value) ? [] : ajv.errors);
  const untried = new Set(
    Object.entries(description.paths).flatMap(([path, methods]) => Object.keys(methods).map((one) => `${one} ${path}`)),
  );

  /** Takes a path such as `/api/users/{name=ann}?page=1`. */
  async function call(method, address, body?, status = 200) {
    const [path, query] = address.replace(/=[^}?&]*\}/g, '}').split('?');
    const { parameters, requestBody, responses } = description.paths[path][method];
    untried.delete(`${method} ${path}`);
    const named = [...path.matchAll(/\{(\w+)\}/g)]
      .map(([, name]) => name)
      .concat([...new URLSearchParams(query).keys()]);
    expect(parameters.map(({ name }) => name)).toEqual(expect.arrayContaining(named));
    if (body) expect([path, faultsOf(requestBody.content['application/json'].schema, body)]).toEqual([path, []]);

    const url = address.replace(/\{\w+=([^}]*)\}/g, '$1');
    const response = await (method === 'get' ? daemon.request(url) : daemon.send(method.toUpperCase(), url, body));
    const [[mediaType, { schema }]] = Object.entries((responses[status] ?? responses.default).content);
    expect([url, response.status, response.headers.get('content-type')]).toEqual([
      url,
      status,
      expect.stringContaining(mediaType),
    ]);
    if (!schema) return response.arrayBuffer();
    const answer = await response.json();
    expect({ url, faults: faultsOf(schema, answer) }).toEqual({ url, faults: [] });
    // An empty list would fit any description.
    expect([url, answer.items ?? answer]).not.toEqual([url, []]);
    return answer;
  }

  await call('get', `/api/runs/{id=${run}}`);
  const { items: results } = await call('get', '/api/tasks/{task=a}/rules/{rule=total}/results?limit=5');
  await call('put', `/api/results/{id=${results[0].id}}/expected`, { expected: true });
  await call('post', '/api/tasks/{task=drops}/dismiss', undefined, 404);

  await call('post', '/api/incidents/{id=1}/acknowledge');
  await call('post', '/api/incidents/{id=1}/notes', { text: 'Asked the vendor' });
  await call('post', '/api/incidents/{id=1}/silence', { for: '4h', reason: 'Known' });
  await call('post', '/api/silences', { task: 'a', for: '4h', reason: 'Migration' });
  await call('delete', '/api/silences/{id=1}');
  await call('get', '/api/incidents/{id=1}');
  const { items: deliveries } = await call('get', '/api/deliveries?action=hook&state=queued');
  await call('post', `/api/deliveries/{id=${deliveries[0].id}}/dismiss`);
  await call('post', `/api/deliveries/{id=${deliveries[0].id}}/replay`, { action: 'mail' }, 404);
  await call('post', '/api/deliveries/replay', { action: 'hook' });
  await call('post', '/api/actions/{name=mail}/test');

  await call('get', '/api/tasks/{task=a}/repair', undefined, 400);
  await call('post', '/api/violations/assign', { ids: [1], to: 'finance' });
  await call('post', '/api/violations/withdraw', { all: true, task: 'a' });
  await call('post', '/api/violations/accept', { all: true, reason: 'Legacy', until: '2030-01-01' });
  await call('get', `/api/store/exceptions?request=${encodeURIComponent('["a"]')}`);
  const past = { task: ['a'], rule: ['total'], measure: '', extent: {}, count: 1, before: 0, until: 0 };
  await call('get', `/api/store/progress?request=${encodeURIComponent('["a"]')}`);
  project.write({ 'days.csv': 'id,day\n,2027-03-09\n' });
  await call('post', '/api/tasks/{task=daily}/windows/check', { window: '2027-03-09' });
  await call('get', '/api/tasks/{task=daily}/windows');
  const faults = { task: ['daily'], from: '2027-01-01', to: '2028-01-01' };
  await call('get', `/api/store/faults?request=${encodeURIComponent(JSON.stringify(faults))}`);
  await call('get', `/api/store/past?request=${encodeURIComponent(JSON.stringify(past))}`);
  await call('get', `/api/store/baseline?request=${encodeURIComponent(JSON.stringify({ ...past, key: [] }))}`);
  const [chunk] = await daemon.sql('select check_id, id from baseline_chunks');
  await call('get', `/api/store/chunk?request=${encodeURIComponent(JSON.stringify(chunk))}`);
  await call('post', '/api/tasks/{task=a}/run', {});
  await call('post', '/api/runs', { tasks: ['a'] });
  expect((await daemon.send('POST', '/api/tasks/a/run', { from: true })).status).toBe(400);

  const rule = '/api/definitions/{section=rules}/{name=small}';
  const small = { kind: 'range', field: 'n', max: 1 };
  await call('post', `${rule}/try`, { body: small, on: 'a' });
  await call('put', rule, { body: small, basedOn: 0 });
  await call('post', '/api/definitions/{section=rules}', { names: ['small'], edit: 'warn' });
  const { items: changes } = await call('get', '/api/changes?section=rules&name=small');
  await call('post', `/api/changes/{id=${changes[1].id}}/revert`);
  await call('get', rule);
  await call('get', '/api/definitions/{section=rules}?kind=range');
  await call('delete', `${rule}?basedOn=3`);
  await call('post', '/api/rule-sets/{name=basics}/apply', { source: 'data', tables: ['a.csv'] });
  await call('post', '/api/tasks/{task=data_a}/run');
  const tried = await call('post', '/api/definitions/{section=ruleSets}/{name=more}/try', {
    body: ['basics'],
    on: 'data_a',
  });
  expect(tried.replays).toHaveLength(1);
  const { suggestions } = await call('post', '/api/tasks/{task=data_a}/profiles', { sample: 100 });
  await call('get', '/api/tasks/{task=data_a}/profile');
  await call('post', '/api/tasks/{task=data_a}/suggestions', { names: [suggestions.rules[0].name] });

  project.write({ 'twice.csv': 'id,name\n1,Volkswagen\n2,Volkswagn\n' });
  await daemon.post('/api/tasks/twice/run');
  const [{ id: twin }] = (await call('get', '/api/violations?task=twice')).items;
  await call('get', `/api/violations/clusters/{id=${twin}}`);
  await call('post', `/api/violations/clusters/{id=${twin}}`, { ids: [twin] });
  const [verdict] = (await call('get', '/api/violations/distinctions')).items;
  await call('delete', `/api/violations/distinctions/{id=${verdict.id}}`);

  await call('post', '/api/users', { name: 'ann', role: 'viewer', groups: ['hr'] });
  await call('post', '/api/users/{name=ann}/link');
  await call('put', '/api/users/{name=ann}', { role: 'steward', groups: [] });
  await call('get', '/api/users');
  await call('delete', '/api/users/{name=ann}');
  await call('post', '/api/tokens', { name: 'job', role: 'viewer', groups: ['hr'] });
  await call('get', '/api/tokens');
  await call('delete', '/api/tokens/{name=job}');
  await daemon.sql("insert into people values ('https://id.example.com', '1', 'bo (SSO)', 'Bo', '{hr}', now())");
  await call('delete', '/api/people/{name=bo (SSO)}/sessions');
  await call('post', '/api/backup');

  for (const route of [...untried].filter((one) => /^get [^{]*$/.test(one))) await call('get', route.slice(4));
  expect([...untried]).toEqual([]);
});
