import { types } from 'node:util';
import { traitsOf } from '../../../serializers/model/index.js';
import { addTo, type Callable, chainOf, classOwning, isFunction, ownValue, sourceOf } from '../values.js';
import { captureVariables, type Closure } from './captures.js';
import type { ClassSyntax } from './class-syntax.js';
import {
  type Description,
  ownProperties,
  type OwnProperty,
  part,
  type PartValue,
  Refusal,
} from './description.js';
import { applyEdits, withoutComments } from './edits.js';
import { findExport, type ForeignOrigin, authorName } from './foreign.js';
import { readFunction } from './function-syntax.js';
import type { Scope } from './inspector.js';
import { metadataOf } from './metadata.js';
import type { Holder, Method, Packing } from './packing.js';
import { replacedOriginal } from './patches.js';
import { describeOneofAccessor } from './protobuf.js';
import { originOf } from './scripts.js';

export function describeFunction(target: Callable, packing: Packing): Description {
  const expression = packing.remakes.closures.get(target);
  if (expression !== undefined) return describeCode(expression, packing);
  const method = methodFor(target, packing);
  if (method !== undefined) {
    return {
      form: { kind: 'class-member', address: method.address },
      parts: [part('class', method.owner)],
      properties: propertiesOf(target),
    };
  }

  const internals = packing.inspector.internalsOf(target);
  if (internals.kind === 'native') return describeForeign(target, { kind: 'node' }, [], packing);
  if (internals.kind === 'bound') {
    const parameters = internals.parameters.map((value, index) =>
      part('variable', value, `argument ${index + 1}`),
    );
    return {
      form: { kind: 'bound-function' },
      parts: [part('state', internals.target), part('variable', internals.self, 'this'), ...parameters],
      properties: propertiesOf(target),
    };
  }

  const script = originOf(internals.scriptId, packing.inspector);
  if (script.kind !== 'user') return describeForeign(target, script, internals.scopes, packing);
  const offset = script.offsetOf(sourceOf(target), internals.position);
  return describeCode(
    {
      target,
      source: sourceOf(target),
      syntax: readFunction(sourceOf(target)),
      scopes: internals.scopes,
      script,
      offset,
    },
    packing,
  );
}

function describeForeign(
  target: Callable,
  origin: ForeignOrigin,
  scopes: Scope[],
  { patches }: Packing,
): Description {
  const oneofAccessor = origin.kind === 'library' ? describeOneofAccessor(target, origin, scopes) : undefined;
  if (oneofAccessor !== undefined) return oneofAccessor;
  const reference =
    findExport(target, origin) ?? (origin.kind === 'node' ? replacedOriginal(target, patches) : undefined);
  if (reference !== undefined) return { form: { kind: 'reference', reference } };
  throw new Refusal(`it is a function that ${authorName(origin)} made and does not export`);
}

/** A method of a class that travels comes with that class. Any other method travels alone. */
function methodFor(target: Callable, packing: Packing): Method | undefined {
  const candidates = packing.methods.get(sourceOf(target)) ?? [];
  const inPlace = candidates.find(({ owner, address }) =>
    ownProperties(address.isStatic ? owner : (owner.prototype as object)).some(
      ([, descriptor]) => descriptor[address.slot] === target,
    ),
  );
  // A decorator may have replaced it, but `super` works only in the class.
  return (
    inPlace ?? (candidates.length === 1 && /\bsuper\b/.test(sourceOf(target)) ? candidates[0] : undefined)
  );
}

function describeCode(closure: Closure, packing: Packing): Description {
  const { target, source, syntax, script, offset } = closure;
  const { classSyntax } = syntax;
  packing.closures.set(target, closure);
  // A library generated it, and may keep results on it, as Ajv does.
  if (script.shipped.name === '<anonymous>') packing.unwatched.add(target);
  const surroundings = [...parentOf(target, classSyntax), ...captureThis(closure, packing)];
  const captures = captureVariables(closure, packing);
  const guardEdits = captures.guarded.flatMap((name) => syntax.freeVariables.get(name)!.assignments);
  const position = script.positionAt(offset);
  const privateFields = classSyntax?.hasStaticPrivateFields
    ? packing.inspector.privateFieldsOf(target)
    : undefined;
  for (const { source, address } of classSyntax?.methods ?? []) {
    addTo(packing.methods, source, { owner: target, address });
  }

  return {
    form: {
      kind: 'code',
      syntax: syntax.kind,
      ...applyEdits(source, [...syntax.edits, ...guardEdits], position),
      isStrict: script.isStrictAt(offset),
      script: packing.scriptIndex(script),
      position,
      guarded: captures.guarded,
      assignsVariables: [...syntax.freeVariables].some(
        ([name, { assignments }]) => assignments.length > 0 && !captures.guarded.includes(name),
      ),
      traits: isConstructor(target) ? traitsOf(target) : undefined,
      borrowedPrivates: [...syntax.borrowedPrivates],
    },
    parts: [
      ...surroundings,
      ...(isConstructor(target) ? metadataOf(target, classSyntax?.fieldNames ?? [], script) : []),
      ...captures.parts,
    ],
    properties: propertiesOf(target),
    privateFields,
    isExtensible: Object.isExtensible(target),
  };
}

/** A class, or a function that is named and shaped like one. */
export function isConstructor(target: Callable): boolean {
  const { value, writable } = Object.getOwnPropertyDescriptor(target, 'prototype') ?? {};
  if (value === undefined || types.isGeneratorFunction(target)) return false;
  return !writable || /^[A-Z]/.test(String(ownValue(target, 'name')));
}

function propertiesOf(target: Callable): OwnProperty[] {
  return ownProperties(target).filter(([key, { configurable }]) => {
    if (key === 'prototype') return !types.isGeneratorFunction(target);
    return configurable || (key !== 'arguments' && key !== 'caller');
  });
}

function parentOf(target: Callable, classSyntax: ClassSyntax | undefined): PartValue[] {
  const parent = Reflect.getPrototypeOf(target);
  const inherits =
    classSyntax?.hasParent || (isFunction(parent) && parent !== (Function.prototype as object));
  return inherits ? [part('prototype', parent, `class ${String(ownValue(parent!, 'name'))}`)] : [];
}

function captureThis(closure: Closure, packing: Packing): PartValue[] {
  const { target, syntax } = closure;
  for (const keyword of ['super', 'new.target']) {
    if (syntax.borrowedKeywords.has(keyword)) {
      throw new Refusal(
        `it uses \`${keyword}\` away from its class`,
        'Pass the whole object, or call the method from an arrow function: (value) => object.method(value).',
      );
    }
  }
  if (!syntax.borrowedKeywords.has('this')) return [];
  const holder =
    packing.holders.get(target)?.find((candidate) => isFieldInitialiser(target, candidate)) ??
    holderInHeap(closure, packing);
  if (holder !== undefined) return [part('this', holder.object, 'this')];
  throw new Refusal(
    'it is an arrow function that uses the enclosing `this`, which cannot be read from outside',
    'Copy what it needs to a local constant first (const limit = this.limit), and use that.',
  );
}

/** What comes before an arrow function that initialises a field. esbuild and Istanbul add the wrappers. */
const FIELD_START =
  /(?:(?:\bthis\.|[\s;{}])(#?[\w$]+)\s*=|\(this,\s*"([\w$]+)",)\s*(?:\(\s*cov_[^,]*,\s*)?(?:__name\()?$/;

function fieldAfter(text: string): string | undefined {
  const match = FIELD_START.exec(withoutComments(text.slice(-300)));
  return match?.at(1) ?? match?.at(2);
}

/** For `filter(service.keep)`. Nothing leads from an arrow function to its `this`, so this looks at every object. */
function holderInHeap({ target, script, offset }: Closure, { inspector }: Packing): Holder | undefined {
  const key = fieldAfter(script.text.slice(0, offset));
  if (key === undefined) return undefined;
  const holders = inspector
    .allObjects()
    .filter(
      (object) =>
        !types.isProxy(object) && !types.isModuleNamespaceObject(object) && ownValue(object, key) === target,
    )
    .map((object) => ({ object, key }))
    .filter((holder) => isFieldInitialiser(target, holder));
  return holders.length === 1 ? holders[0] : undefined;
}

/** Where a class says `field = () => ...` or `this.field = () => ...`, `this` is the object with that field. */
function isFieldInitialiser(arrow: Callable, { object, key }: Holder): boolean {
  const classes = isFunction(object) ? [object] : chainOf(object).flatMap((link) => classOwning(link) ?? []);
  return classes.some((owner) => {
    const pieces = sourceOf(owner).split(sourceOf(arrow)).slice(0, -1);
    return pieces.some((before) => key !== undefined && fieldAfter(before) === key);
  });
}
