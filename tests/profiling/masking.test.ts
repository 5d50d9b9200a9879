import { projectOn } from '../helpers/files.js';

test('a profile does not say which hash is a placeholder, nor a suggestion where values begin and end', async () => {
  const rows = Array.from({ length: 60 }, (_, row) => `${row % 3 ? `word${row}` : 'none'},${1313 + 7 * row}`);
  const fields = { email: { sensitive: true } };
  const project = projectOn({ 't.csv': ['email,size', ...rows, ''].join('\n') }, {}, { fields });
  const [profile, suggested] = [await project.cli(['profile', 't', '--json']), await project.cli(['suggest', 't'])];
  expect(profile.stdout).toContain('•••');
  expect(profile.stdout).not.toContain('"none"');
  expect(suggested.stdout).toContain('t_size_plausible');
  expect(suggested.stdout).not.toMatch(/1,?313|1,?726/);
});
