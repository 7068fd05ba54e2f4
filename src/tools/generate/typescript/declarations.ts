// Gives each named type one constant, written after those that it uses.
import { ts } from 'ts-morph';
import { call, comment } from '../module.js';
import type { Output } from './output.js';
import { declaredNameOf, isPlainObject } from './type-kinds.js';

export interface Declaration {
  readonly type: ts.Type;
  /** The name in stored data. */
  readonly name: string;
  readonly constant: string;
  /** The interface, alias or enum. */
  readonly symbol: ts.Symbol;
  /** The name under which the described file exports it. */
  readonly exportName?: string;
}

/** `isChecked` says that the expression is compared with the static type already. */
export type DescribeBody = (declaration: Declaration) => { expression: string; isChecked: boolean };

export class Declarations {
  private readonly byType = new Map<ts.Type, Declaration>();
  private readonly progress = new Map<Declaration, 'started' | 'written'>();

  constructor(
    private readonly checker: ts.TypeChecker,
    private readonly output: Output,
    exported: readonly Declaration[],
    private readonly describeBody: DescribeBody,
  ) {
    // All uses of `string` or `number[]` are one type to the checker, so an alias of those must not stand for them.
    const distinct = exported.filter(
      ({ type }) => declaredNameOf(type, checker) !== undefined || isPlainObject(type, checker),
    );
    const isOriginal = ({ type, symbol }: Declaration): boolean =>
      (type.aliasSymbol ?? type.symbol) === symbol;
    for (const each of [...distinct.filter(isOriginal), ...distinct])
      if (!this.byType.has(each.type)) this.byType.set(each.type, each);
  }

  /** Undefined for a type that has no name. */
  find(type: ts.Type): Declaration | undefined {
    const name = this.byType.has(type) ? undefined : declaredNameOf(type, this.checker);
    if (name !== undefined)
      this.byType.set(type, {
        type,
        name,
        constant: this.output.names.take(name),
        symbol: type.aliasSymbol ?? type.symbol,
      });
    return this.byType.get(type);
  }

  /** An expression for the declaration's description. */
  reference(declaration: Declaration): string {
    const { constant, exportName } = declaration;
    if (this.progress.get(declaration) === 'started') {
      // A type that is not exported cannot be named here. It is checked where the cycle starts.
      const annotation = exportName === undefined ? `: ${this.output.typeInformation('type')}<any>` : '';
      return `${this.output.Types}.LAZY(()${annotation} => ${constant})`;
    }
    this.write(declaration);
    return constant;
  }

  write(declaration: Declaration): void {
    if (this.progress.has(declaration)) return;
    this.progress.set(declaration, 'started');
    const { expression, isChecked } = this.describeBody(declaration);
    this.progress.set(declaration, 'written');
    const { output } = this;
    const { constant, exportName, symbol } = declaration;
    if (exportName === undefined) return output.add(`const ${constant} = ${expression};`);
    const checked = isChecked ? expression : call(`${output.Types}.exact<${constant}>()`, expression);
    output.add(
      `export type ${constant} = ${output.sourceType(exportName)};`,
      `${comment(ts.displayPartsToString(symbol.getDocumentationComment(this.checker)))}export const ${constant}: ${output.typeInformation('type')}<${constant}> = ${checked};`,
    );
  }
}
