// exports.js PACKAGE_FOLDER prints what the SDK exports, for ./dev compatibility to hold. Most types
// can widen without harm, so it gives only the plain ones. buf holds what comes from the protocol.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import ts from 'typescript';

const folder = process.argv[2];
const manifest = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
const entries = Object.entries(manifest.exports).map(([path, built]) => ({
  name: join(manifest.name, path),
  source: join(folder, built.replace('dist', 'src').replace(/\.js$/, '.ts')),
}));
const { config } = ts.readConfigFile(join(folder, 'tsconfig.json'), ts.sys.readFile);
const program = ts.createProgram(
  entries.map((entry) => entry.source),
  ts.parseJsonConfigFileContent(config, ts.sys, folder).options,
);
const checker = program.getTypeChecker();

function isOurs(symbol) {
  const file = symbol.declarations?.[0]?.getSourceFile().fileName;
  return file !== undefined && !/\/(node_modules|generated)\//.test(file);
}

function isPublic(member) {
  const flags = ts.getCombinedModifierFlags(member.declarations[0]);
  return !member.name.startsWith('#') && !(flags & ts.ModifierFlags.NonPublicAccessibilityModifier);
}

// min and max bound the number of arguments.
function traitsOf(symbol) {
  const type = checker.getNonNullableType(checker.getTypeOfSymbol(symbol));
  const [signature] = [...type.getCallSignatures(), ...type.getConstructSignatures()];
  if (signature) {
    const parameters = signature.declaration?.parameters ?? [];
    const needed = parameters.filter((one) => !checker.isOptionalParameter(one));
    return { min: needed.length, max: parameters.length };
  }
  const text = checker.typeToString(type);
  return /^(number|bigint|string|boolean|\d+|"[^"]*")$/.test(text) ? { type: text } : {};
}

function* factsOf(name, symbol) {
  yield [name, symbol.flags & ts.SymbolFlags.Value ? traitsOf(symbol) : {}];
  const instance = checker.getDeclaredTypeOfSymbol(symbol);
  const statics = symbol.flags & ts.SymbolFlags.Class ? checker.getTypeOfSymbol(symbol) : instance;
  for (const member of new Set([...instance.getProperties(), ...statics.getProperties()])) {
    if (isOurs(member) && isPublic(member)) yield [`${name}.${member.name}`, traitsOf(member)];
  }
}

const facts = entries.flatMap(({ name, source }) =>
  checker
    .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(source)))
    .flatMap((symbol) => {
      const target =
        symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol;
      return [...factsOf(`${name} ${symbol.name}`, target)];
    }),
);
console.log(JSON.stringify(Object.fromEntries(facts)));
