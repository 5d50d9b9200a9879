import type { Column, FieldType } from '../source.js';

const FAMILIES: [RegExp, FieldType][] = [
  [/^u?(tiny|small|big|huge)?int(eger)?$/, 'integer'],
  [/^(decimal\(\d+, ?\d+\)|float|double)$/, 'number'],
  [/^boolean$/, 'boolean'],
  [/^date$/, 'date'],
  [/^timestamp[\w ]*$/, 'timestamp'],
];

export function columnOf(name: string, duckType: string): Column {
  const nativeType = duckType.toLowerCase();
  const type = FAMILIES.find(([pattern]) => pattern.test(nativeType))?.[1] ?? 'text';
  const float = nativeType === 'double' ? 'double' : nativeType === 'float' ? 'single' : undefined;
  const mayBeInfinite = float || type === 'date' || type === 'timestamp';
  return { name, type, nativeType, float, isOrdinary: mayBeInfinite ? (sql) => `isfinite(${sql})` : undefined };
}
