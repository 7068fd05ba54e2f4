import { type Callable, chainOf, classOwning, isFunction } from '../values.js';

/** Accesses one `#private` member. A rewritten class registers these while it is evaluated. */
export interface PrivateMember {
  readonly name: string;
  readonly isStatic: boolean;
  readonly isField: boolean;
  get(target: object): unknown;
  set(target: object, value: unknown): void;
}

interface Declaration {
  readonly owner: Callable;
  readonly members: readonly PrivateMember[];
  /** While `isBlank` is set, the class's constructor adds its private members and does nothing else. */
  readonly control: { isBlank: boolean };
}

/** The key under which code outside a class reaches one of its private members. */
export function privateKey(name: string): symbol {
  return Symbol.for(`drey${name}`);
}

/** The private members of the classes in one pack. */
export class PrivateMembers {
  readonly #declarations = new Map<Callable | undefined, Declaration>();
  readonly #borrowed: ReadonlySet<string>;

  /** `borrowed` holds the private names that closures and detached methods use. */
  constructor(borrowed: ReadonlySet<string>) {
    this.#borrowed = borrowed;
  }

  declare(declaration: Declaration): void {
    const { owner, members } = declaration;
    this.#declarations.set(owner, declaration);
    for (const member of members) {
      if (this.#borrowed.has(member.name))
        lend(member, member.isStatic ? owner : (owner.prototype as object), owner);
    }
  }

  /** The fields of an instance or the static fields of a class, in the order in which the inspector lists them. */
  fieldsOf(target: object): PrivateMember[] {
    const declarations = isFunction(target) ? [this.#declarations.get(target)!] : this.#inheritedBy(target);
    return declarations.flatMap(({ members }) =>
      members.filter(({ isField, isStatic }) => isField && isStatic === isFunction(target)),
    );
  }

  /** Gives an empty object the private members of its classes. A class with no parent makes a new one instead. */
  stamp(shell: object): object {
    let stamped = shell;
    for (const { owner, control } of this.#inheritedBy(shell)) {
      const parent = Reflect.getPrototypeOf(owner);
      const current = stamped;
      // `super()` reaches this function in place of the parent, and what it returns becomes `this`.
      Reflect.setPrototypeOf(owner, function () {
        return current;
      });
      control.isBlank = true;
      stamped = new owner();
      control.isBlank = false;
      Reflect.setPrototypeOf(owner, parent);
    }
    return Object.setPrototypeOf(stamped, Reflect.getPrototypeOf(shell)) as object;
  }

  #inheritedBy(instance: object): Declaration[] {
    return chainOf(Reflect.getPrototypeOf(instance))
      .reverse()
      .flatMap((prototype) => this.#declarations.get(classOwning(prototype)) ?? [])
      .filter(({ members }) => members.some(({ isStatic }) => !isStatic));
  }
}

function lend(member: PrivateMember, holder: object, owner: Callable): void {
  const key = privateKey(member.name);
  const isAmbiguous = key in holder && !Object.hasOwn(holder, key);
  const check = (target: object): object => {
    if (!isAmbiguous) return target;
    throw new TypeError(
      `${owner.name} and a class that it extends both declare ${member.name}, which a function uses from outside ` +
        'their methods. Rename one of the two.',
    );
  };
  Object.defineProperty(holder, key, {
    configurable: true,
    get(this: object) {
      return member.get(check(this));
    },
    set(this: object, value: unknown) {
      member.set(check(this), value);
    },
  });
}
