import { dirname, join, relative, sep } from 'node:path';

/** A folder may import only from those before it. One that ends in `*` stands for siblings, which may use each other. */
const LAYERS = [
  'serializers/core',
  'serializers/model',
  'serializers/evolution',
  'serializers/formats/*',
  'serializers/formats',
  'serializers/compiled',
  'src/config',
  'src/types',
  'src/types/compiled',
  'src/closures',
  'src/runtime',
  'src/flink',
  'src/stream',
  'src/connectors',
  'src/connectors/kafka',
  'src/tools/*',
  'src/entries',
];

function folderOf(path) {
  const matches = LAYERS.flatMap((pattern, layer) => {
    const folder = new RegExp(`^${pattern.replace('*', '[^/]+')}(?=/)`).exec(path)?.[0];
    return folder ? { folder, layer } : [];
  });
  const [innermost] = matches.sort((one, other) => other.folder.length - one.folder.length);
  return innermost ?? { folder: dirname(path), layer: Infinity };
}

/** The ESLint rule that keeps imports pointing one way, and through each folder's index. */
export const layersRule = {
  create(context) {
    const pathOf = (file) => relative(context.cwd, file).replaceAll(sep, '/');
    const own = folderOf(pathOf(context.filename));
    const check = ({ source, type }) => {
      const specifier = source?.value;
      if (typeof specifier !== 'string' || !/^(\.|drey(\/|$))/.test(specifier)) return;
      const path = pathOf(join(dirname(context.filename), specifier));
      const target = specifier.startsWith('.') ? folderOf(path) : { layer: Infinity };
      const report = (message) =>
        context.report({ node: source, message: `${message} See docs/architecture.md.` });
      if (target.layer > own.layer) report(`${own.folder} must not import from a later folder.`);
      // What loads on first use is named by its file, so that it gets a chunk of its own.
      else if (
        target.folder !== own.folder &&
        type !== 'ImportExpression' &&
        path !== `${target.folder}/index.js`
      )
        report(`Import it from ${target.folder}/index.js.`);
    };
    return {
      ImportDeclaration: check,
      ImportExpression: check,
      ExportNamedDeclaration: check,
      ExportAllDeclaration: check,
    };
  },
};
