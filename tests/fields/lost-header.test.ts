import { daemonOn } from '../helpers/daemon.js';
import { projectOn } from '../helpers/files.js';
import { byRule, verdicts } from '../helpers/project.js';

describe('a file that has lost its header', () => {
  const rules = {
    named: { kind: 'required', field: 'surname' },
    placed: { kind: 'required', field: 'city' },
    stated: { kind: 'schema', columns: { surname: 'text', city: 'text' } },
    learned: { kind: 'schema' },
  };

  test('gives no cell away, in a message or in the store', async () => {
    const project = projectOn({ 't.csv': 'surname,city\nDoe,Graz\n' }, { rules });
    const daemon = await daemonOn(project);
    await daemon.run('t');
    project.write({ 't.csv': 'Zatopek,Koprivnice\nDoe,Graz\n' });
    const results = byRule(await daemon.run('t'));
    expect(results.named.message).toContain('may have lost its header');
    for (const rule of ['stated', 'learned'])
      expect(results[rule].message).toBe('Missing: surname, city. New: (a value), (a value)');
    expect((await daemon.everything()) + daemon.logs.join()).not.toMatch(/Zatopek|Koprivnice/);
  });

  test.each([
    ['family,city', rules, /nearest are: .*family/],
    ['Sur_name,Koprivnice', { named: rules.named }, /nearest are: Sur_name\./],
  ])('is not one whose header reads %s', async (header, chosen, message) => {
    const project = projectOn({ 't.csv': `${header}\nDoe,Graz\n` }, { rules: chosen });
    expect(verdicts(await project.evaluate()).named).toMatch(message);
  });
});
