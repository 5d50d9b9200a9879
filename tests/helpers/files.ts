import { strToU8, zipSync } from 'fflate';
import { loadConfig } from '../../src/definitions/bind/load-config.js';
import { withSources } from '../../src/sources/open-sources.js';
import { collect } from '../../src/support/collections.js';
import { FILES, named, Project } from './project.js';

export const projectOn = (files, task, more = {}) =>
  new Project({
    ...files,
    'assay.yaml': {
      sources: FILES,
      ...more,
      tasks: {
        t: {
          source: 'data',
          table: task.query ? undefined : Object.keys(files)[0],
          ...task,
          rules: named(task.rules ?? {}),
        },
      },
    },
  });

export async function withFiles(project, use, limits = {}) {
  const config = await loadConfig(project.configPath);
  return withSources(config.sources, limits, async (sources) => use(await sources.get('data')));
}

/** A table as Assay reads it. Its `rows` start with the names. */
export function readTable(project, table, read = {}) {
  return withFiles(project, async (source) => {
    const found = await source.table({ table, read });
    const rows = await collect(source.query(`select * from ${found.from}`));
    return { ...found, rows: [found.columns.map((column) => column.name), ...rows] };
  });
}

/** A file's rows, and the places of what was left out of them. It insists that every line is accounted for. */
export async function accountOf(name, content, read = {}) {
  const { rows, malformed, passedOver } = await readTable(projectOn({ [name]: content }, {}), name, read);
  const { lines, header, blank, checked } = passedOver.outOf;
  expect(header + blank + checked + malformed.lines + passedOver.lines).toBe(lines);
  return { rows, malformed: malformed.places, passedOver: passedOver.places };
}

export async function readBack(name, content, read = {}) {
  const { rows, malformed } = await accountOf(name, content, read);
  return { rows, malformed };
}

/** A workbook from the XML of its sheets' rows. Style 1 is a date, 2 is 00000 and 3 is a time. */
export function workbook(sheets, { strings = '', date1904 = false, calculation = '', merged = [] as string[] } = {}) {
  const names = Object.keys(sheets);
  const parts = {
    'xl/workbook.xml': `<workbook xmlns:r="r"><workbookPr date1904="${+date1904}"/><sheets>${names.map((name, index) => `<sheet name="${name}" r:id="s${index}" ${name === 'hidden' ? 'state="hidden"' : ''}/>`).join('')}</sheets><calcPr ${calculation}/></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${names.map((_, index) => `<Relationship Id="s${index}" Target="worksheets/sheet${index}.xml"/>`).join('')}<Relationship Type="x/styles" Target="styles.xml"/><Relationship Type="x/sharedStrings" Target="/xl/sharedStrings.xml"/></Relationships>`,
    'xl/styles.xml':
      '<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/></numFmts><cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="20"/></cellXfs></styleSheet>',
    'xl/sharedStrings.xml': `<sst>${strings}</sst>`,
    ...Object.fromEntries(
      names.map((name, index) => [
        `xl/worksheets/sheet${index}.xml`,
        `<worksheet><sheetData>${sheets[name]}</sheetData><mergeCells>${merged.map((range) => `<mergeCell ref="${range}"/>`).join('')}</mergeCells></worksheet>`,
      ]),
    ),
  };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])));
}
