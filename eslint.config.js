import js from '@eslint/js';
import { defineConfig, globalIgnores } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

/** A folder of src/ imports only from the folders before it in this list. */
const layers = [
  'platform',
  'stats',
  'dataset',
  'trajectory',
  'models',
  'code',
  'sensors',
  'sandbox',
  'annotation',
  'desk',
  'agents',
  'review',
  'queue',
  'episodes',
  'checks',
  'status',
  'repos',
  'mining',
  'authoring',
  'labelling',
  'judge',
  'trust',
  'doctor',
  'worker',
  'scoring',
  'study',
  'release',
  'report',
  'views',
  'tui',
  'cli',
];

const importNodes =
  'ImportDeclaration, ImportExpression, ExportAllDeclaration, ExportNamedDeclaration';
const selectImport = (pattern) => `:matches(${importNodes}) > Literal.source[value=/${pattern}/]`;

function buildLayerRules(layer, at) {
  const later = [...layers.slice(at + 1).map((name) => `${name}\\W`), 'index\\.js$'].join('|');
  const canPrint = layer === 'cli' || layer === 'tui';
  const restrictions = [
    {
      selector: selectImport(`^(\\.\\.\\W)+(${later})`),
      message: `${layer}/ may import only from the folders before it.`,
    },
    layer !== 'tui' && {
      selector: selectImport('^(ink|react)\\b'),
      message: 'Only tui/ imports Ink or React.',
    },
    layer !== 'dataset' && {
      selector: 'Literal[value=/^(plus|minus)$/]',
      message: 'Only dataset/ knows the variants. Use pair.variants, ePlus or eMinus.',
    },
    !canPrint && {
      selector: 'MemberExpression[object.name="process"][property.name=/^std(out|err)$/]',
      message: 'Only cli/ and tui/ print. Report progress through a callback.',
    },
  ];
  return {
    files: [`src/${layer}/**`],
    rules: {
      'no-restricted-syntax': ['error', ...restrictions.filter(Boolean)],
      'no-console': canPrint ? 'off' : 'error',
    },
  };
}

export default defineConfig(
  globalIgnores(['dist', 'runs', '.paranoia', 'test/contract/format-1']),
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['src/**/*.{ts,tsx}'],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
    },
  },
  { files: ['test/**/*.ts', '*.ts'], extends: [ts.configs.recommended] },
  layers.map(buildLayerRules),
);
