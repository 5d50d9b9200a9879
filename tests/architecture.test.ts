import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ts from 'typescript';

const filesIn = (folder) =>
  readdirSync(folder, { recursive: true }).flatMap((name) => (/\.[jt]s$/.test(name) ? join(folder, name) : []));
const texts = new Map(
  ['src', 'tests', 'bench', 'scripts'].flatMap(filesIn).map((file) => [file, readFileSync(file, 'utf8')]),
);
const sources = filesIn('src').map((file) => ts.createSourceFile(file, texts.get(file), ts.ScriptTarget.Latest));

test('no file imports itself by way of others, not even for a type', () => {
  const importsOf = new Map(
    sources.map(({ fileName, statements }) => [
      fileName,
      statements
        .flatMap((statement) => statement.moduleSpecifier?.text.match(/^\..*(?=\.js$)/) ?? [])
        .map((path) => join(dirname(fileName), `${path}.ts`)),
    ]),
  );
  const [circles, done] = [[], new Set()];
  function visit(file, trail) {
    if (trail.includes(file)) circles.push([...trail.slice(trail.indexOf(file)), file].join(' > '));
    else if (!done.has(file)) for (const next of importsOf.get(file)) visit(next, [...trail, file]);
    done.add(file);
  }
  for (const file of importsOf.keys()) visit(file, []);
  expect(circles).toEqual([]);
});

test('whatever is exported is imported somewhere', () => {
  const IMPORT = /(import|const) (type )?\[?\{[^;]*?\}\]? (from|= await)|(?<=import\('[^']+'\)\)\.)\w+/g;
  const imported = new Set([...texts.values()].flatMap((text) => text.match(IMPORT)?.join().match(/\w+/g) ?? []));
  const isExported = ({ modifiers }) => modifiers?.some(({ kind }) => kind === ts.SyntaxKind.ExportKeyword);
  const namesOf = (statement) =>
    (statement.declarationList?.declarations ?? [statement]).flatMap(({ name }) => name?.text ?? []);
  const dead = sources.flatMap(({ fileName, statements }) =>
    statements
      .filter(isExported)
      .flatMap(namesOf)
      // Each command is loaded by its file's name.
      .filter((name) => !imported.has(name) && !(name === 'run' && fileName.startsWith(join('src', 'cli'))))
      .map((name) => `${fileName} ${name}`),
  );
  expect(dead).toEqual([]);
});
