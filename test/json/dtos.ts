import 'reflect-metadata';
import { Exclude, Expose, Transform, Type } from 'class-transformer';

/** class-transformer has legacy decorators, which the tests' compiler settings lack. */
export function decorate(target, decorators) {
  for (const [name, list] of Object.entries(decorators))
    Reflect.decorate([list].flat(), target.prototype, name);
  return target;
}

export const instance = (target, fields) => Object.assign(Object.create(target.prototype), fields);

export class Address {
  constructor(street) {
    this.street = street.trim();
  }
}

export class Pet {}
export class Cat extends Pet {}
export class Dog extends Pet {}

export const subTypes = [
  { name: 'cat', value: Cat },
  { name: 'dog', value: Dog },
];

export class User {
  get label() {
    return `#${this.id}`;
  }
}

decorate(User, {
  id: Expose({ name: 'user_id' }),
  label: Expose(),
  password: Exclude(),
  born: Type(() => Date),
  homes: Type(() => Address),
  pets: Type(() => Pet, { discriminator: { property: 'kind', subTypes } }),
  roles: [
    Transform(({ value }) => value?.join(), { toPlainOnly: true }),
    Transform(({ value }) => value?.split(','), { toClassOnly: true }),
  ],
});

export const usualUser = () =>
  instance(User, {
    id: 1,
    born: new Date(0),
    homes: [new Address('Elm')],
    pets: [instance(Cat, { lives: 9 })],
    roles: ['a', 'b'],
  });

export const richUser = () =>
  Object.assign(usualUser(), {
    tags: new Set(['x']),
    scores: new Map([[1, new Date(1)]]),
    avatar: Uint8Array.of(1),
    key: Buffer.from('k'),
    ids: [1n, 2n ** 70n],
    ratio: NaN,
    nickname: undefined,
  });
