import fc from 'fast-check';
import { BLANKS } from '../../src/sql/dialect.js';
import { needsVisibleCharacter } from '../../src/sql/regex.js';

describe('needsVisibleCharacter', () => {
  test.each(['a', '^[A-Z]{2}$', '\\d+', '\\s*\\w', '(?i)ab|cd', '(a|b)+ ?', '[[:digit:]]', '[a\\d]', '\\@'])(
    'is true of %s',
    (regex) => expect(needsVisibleCharacter(regex)).toBe(true),
  );

  test.each([
    '',
    '^$',
    '.',
    'a*',
    'a{0,2}',
    'a|',
    '(a| )',
    '[a ]',
    '[ -~]',
    '[^a]',
    '\\D',
    '\\W',
    '\\B',
    '\\p{Zs}',
    '\u00a0',
  ])('is false of "%s"', (regex) => expect(needsVisibleCharacter(regex)).toBe(false));

  test('is never true of an expression that is found in blank text', () => {
    const single = fc.constantFrom(
      ...'a 1 . \\d \\D \\w \\W \\s \\S \\t \\x20 \\xa0 [a-z] [^a] [a\\s] [\\t-z] [\\Wa]'.split(' '),
    );
    const { choice } = fc.letrec<Record<'choice' | 'element', string>>((tie) => ({
      choice: fc
        .array(fc.array(tie('element'), { maxLength: 3 }), { minLength: 1, maxLength: 2 })
        .map((alternatives) => alternatives.map((elements) => elements.join('')).join('|')),
      element: fc.oneof(
        { maxDepth: 2 },
        fc.tuple(single, fc.constantFrom('', '', '?', '*', '+', '{2}', '{0}')).map((parts) => parts.join('')),
        fc.constantFrom('^', '$', '\\b', '\\B'),
        fc.tuple(tie('choice'), fc.constantFrom('', '?', '+')).map(([inner, times]) => `(${inner})${times}`),
      ),
    }));
    const blank = fc.string({ unit: fc.constantFrom(...BLANKS), maxLength: 6 });
    fc.assert(
      fc.property(choice, blank, (regex, text) => !(needsVisibleCharacter(regex) && new RegExp(regex, 'u').test(text))),
      { numRuns: 3000 },
    );
  });
});
