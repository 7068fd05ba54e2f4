// Values without a description in another program's JSON, where every key is data.
import { describeValue, isPlainObject } from '../../core/index.js';
import { addProperty } from '../../model/index.js';
import { isLarge, quote } from './scalar-forms.js';
import type { JsonObject } from './source.js';
import { tagRefusal } from './tags.js';
import { readAt, UntypedForm, writeAt } from './untyped.js';

export class PlainForm extends UntypedForm {
  override write(value: unknown, depth: number): string {
    const needsTag =
      value === undefined ||
      (typeof value === 'number' && !Number.isFinite(value)) ||
      (typeof value === 'bigint' && !isLarge(Number(value)));
    return needsTag ? this.writeOther(value) : super.write(value, depth);
  }

  protected override writeObject(value: object, depth: number): string {
    return Array.isArray(value) || isPlainObject(value)
      ? super.writeObject(value, depth)
      : this.writeOther(value);
  }

  /** As in `JSON.stringify`, a property that is undefined is left out. */
  protected override writeFields(value: object, keys: readonly string[], depth: number): string {
    const present = keys.filter((key) => (value as JsonObject)[key] !== undefined);
    return `{${present.map((key) => `${quote(key)}:${writeAt(this, (value as JsonObject)[key], depth, key)}`).join()}}`;
  }

  protected writeOther(value: unknown): never {
    throw tagRefusal(describeValue(value));
  }

  protected override readObject(json: JsonObject, depth: number, hasSource: boolean): unknown {
    return this.readInstance(json, depth, hasSource);
  }

  protected readInstance(json: JsonObject, depth: number, hasSource: boolean): unknown {
    const object = {};
    for (const key of Object.keys(json))
      addProperty(object, key, readAt(this, json[key], depth, hasSource, key));
    return object;
  }
}
