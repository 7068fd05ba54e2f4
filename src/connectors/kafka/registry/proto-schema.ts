// Reads a registered Protobuf schema, with the files that it imports.
import type * as Protobuf from 'protobufjs';
import { lazyLibrary } from '../../../../serializers/core/index.js';
import { dropExtensionOneofs, isReflectedType } from '../../../../serializers/formats/protobuf/index.js';
import { builtInText, packagedJson } from './built-in-protos.js';
import { messagesIn } from './proto-files.js';
import type { WholeSchema } from './registry-client.js';

const protobuf = lazyLibrary<typeof Protobuf>('protobufjs');
const descriptors = lazyLibrary<Record<string, Protobuf.Type>>('protobufjs/ext/descriptor.js');

interface FileDescriptor {
  readonly package: string;
  readonly syntax: string;
  readonly dependency: string[];
  readonly messageType: object[];
  readonly enumType: object[];
}

/** What the descriptor extension adds to Type and Enum. */
interface FromDescriptor {
  fromDescriptor(descriptor: object, edition: string): Protobuf.ReflectionObject;
}

export class ProtoSchema {
  /** Types that fields name and no file defines. */
  readonly missingTypes: string[] = [];
  /** Each message of the main file by its indexes, such as `1.0`. */
  readonly messages = new Map<string, Protobuf.Type>();
  private readonly imports: ReadonlySet<string>;

  constructor({ schema, dependencies }: WholeSchema) {
    const root = new (protobuf().Root)();
    const main = addFile(schema, root);
    dropExtensionOneofs(root);
    // Nothing else is in the root yet.
    this.list(main.package === undefined ? root : root.define(main.package), '');
    const texts = new Set(dependencies.map((each) => each.schema));
    const files = [main, ...Array.from(texts, (text) => addFile(text, root))];
    const imports = (this.imports = new Set(files.flatMap((file) => file.imports ?? [])));
    // The loop goes on to what it adds. A reference takes the place of a built-in file.
    for (const path of imports) {
      const wellKnown = protobuf().common.get(path);
      const text = dependencies.some(({ name }) => name === path) ? undefined : builtInText(path);
      if (wellKnown) addMissing(wellKnown, root);
      else if (text !== undefined) for (const each of addFile(text, root).imports ?? []) imports.add(each);
    }
    dropExtensionOneofs(root);
    // These extend files that are not at hand, to declare custom options.
    root.deferred = [];
    this.tidy(root);
  }

  private list(namespace: Protobuf.NamespaceBase, prefix: string): void {
    for (const [index, type] of messagesIn(namespace).entries()) {
      this.messages.set(prefix + index, type);
      this.list(type, `${prefix}${index}.`);
    }
  }

  private tidy(namespace: Protobuf.NamespaceBase): void {
    for (const member of [...namespace.nestedArray]) {
      // Services, and the declarations of extensions, may name types of files that are not at hand.
      if ('methodsArray' in member) namespace.remove(member);
      else if ('extend' in member) member.resolve = () => member;
      else if ('nestedArray' in member) this.tidy(member as Protobuf.Namespace);
    }
    if (isReflectedType(namespace))
      for (const field of [...namespace.fieldsArray]) this.tidyField(namespace, field);
  }

  private tidyField(type: Protobuf.Type, field: Protobuf.Field): void {
    const { types, MapField } = protobuf();
    if (field.type in types.basic) return;
    const scope = field.declaringField?.parent ?? type;
    // Most schemas import descriptor.proto only for options, so such large files are added when a field needs them.
    if (scope.lookup(field.type) === null)
      for (const path of this.imports)
        for (const file of packagedJson(path, protobuf())) addMissing(file, type.root);
    const target = scope.lookup(field.type);
    if (target === null) {
      this.missingTypes.push(field.type);
      field.partOf?.remove(field);
      type.remove(field);
    } else if (isReflectedType(target) && target.options?.map_entry) {
      // Java registers a generated class's map as a list of entries.
      const { 1: key, 2: value } = target.fieldsById;
      const map = new MapField(field.name, field.id, key.type, value.type);
      type.remove(field).add(map);
    }
  }
}

/** Files of google/protobuf come with what they import, which may be in the root already. */
function addMissing(file: Protobuf.INamespace, root: Protobuf.Root): void {
  const definitions = ['google', 'protobuf'].reduce(
    (level, name) => level.nested![name] as Protobuf.INamespace,
    file,
  ).nested!;
  const namespace = root.define('google.protobuf');
  const missing = Object.entries(definitions).filter(([name]) => namespace.get(name) === null);
  namespace.addJSON(Object.fromEntries(missing));
}

/** A schema is .proto text, or its descriptor in base64, which some clients register. */
function addFile(schema: string, root: Protobuf.Root): { package?: string; imports?: string[] } {
  const { parse, Type, Enum } = protobuf();
  if (!/^[\w+/]+=*$/.test(schema)) return parse(schema, root);
  const file = descriptors().FileDescriptorProto.decode(
    Buffer.from(schema, 'base64'),
  ) as unknown as FileDescriptor;
  const namespace = file.package === '' ? root : root.define(file.package);
  const edition = file.syntax === 'editions' ? '2023' : file.syntax || 'proto2';
  for (const each of file.messageType)
    namespace.add((Type as unknown as FromDescriptor).fromDescriptor(each, edition));
  for (const each of file.enumType)
    namespace.add((Enum as unknown as FromDescriptor).fromDescriptor(each, edition));
  return { package: file.package || undefined, imports: file.dependency };
}
