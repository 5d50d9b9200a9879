import { strToU8, zipSync } from 'fflate';
import { loadConfig } from '../../src/definitions/load.js';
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

/** A file as Assay reads it: the names, then the rows. */
export async function readBack(name, content, read = {}) {
  const config = await loadConfig(projectOn({ [name]: content }, {}).configPath);
  return withSources(config.sources, {}, async (sources) => {
    const source = await sources.get('data');
    const { from, columns, malformed } = await source.table({ table: name, read });
    return {
      rows: [columns.map((column) => column.name), ...(await collect(source.query(`select * from ${from}`)))],
      malformed: malformed?.places,
    };
  });
}

/** A workbook from the XML of its sheets' rows. Style 1 is a date, 2 is 00000 and 3 is a time. */
export function workbook(sheets, { strings = '', date1904 = false } = {}) {
  const names = Object.keys(sheets);
  const parts = {
    'xl/workbook.xml': `<workbook xmlns:r="r"><workbookPr date1904="${+date1904}"/><sheets>${names.map((name, index) => `<sheet name="${name}" r:id="s${index}" ${name === 'hidden' ? 'state="hidden"' : ''}/>`).join('')}</sheets></workbook>`,
    'xl/_rels/workbook.xml.rels': `<Relationships>${names.map((_, index) => `<Relationship Id="s${index}" Target="worksheets/sheet${index}.xml"/>`).join('')}<Relationship Type="x/styles" Target="styles.xml"/><Relationship Type="x/sharedStrings" Target="/xl/sharedStrings.xml"/></Relationships>`,
    'xl/styles.xml':
      '<styleSheet><numFmts><numFmt numFmtId="164" formatCode="00000"/></numFmts><cellStyleXfs><xf numFmtId="14"/></cellStyleXfs><cellXfs><xf numFmtId="0"/><xf numFmtId="14"/><xf numFmtId="164"/><xf numFmtId="20"/></cellXfs></styleSheet>',
    'xl/sharedStrings.xml': `<sst>${strings}</sst>`,
    ...Object.fromEntries(
      names.map((name, index) => [
        `xl/worksheets/sheet${index}.xml`,
        `<worksheet><sheetData>${sheets[name]}</sheetData></worksheet>`,
      ]),
    ),
  };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])));
}
