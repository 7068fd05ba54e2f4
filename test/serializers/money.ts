import { TypeSerializer } from 'drey';

export class Money {
  #cents;

  constructor(cents) {
    this.#cents = cents;
  }

  get cents() {
    return this.#cents;
  }
}

export class MoneySerializer extends TypeSerializer<Money> {
  serialize(value, output) {
    output.writeInt(value.cents);
  }

  deserialize(input) {
    return new Money(input.readInt());
  }
}
