import { type Coder, madeBy } from '../../core/index.js';
import { type Choice, classOf, type Format, type ResolvedType, typeName } from '../../model/index.js';
import { customCoder } from './custom-coder.js';

export const customFormat: Format = {
  createCoder: (type, context) => createCustomCoder(type, context.choose(type) as CustomChoice),
};

type CustomChoice = Extract<Choice, { family: 'custom' }>;

function createCustomCoder(type: ResolvedType, { serializer, coversSubclasses }: CustomChoice): Coder {
  const name = typeName(type);
  const target = classOf(type);
  const expectation = {
    expected: `an instance of ${name}${coversSubclasses ? '' : ' itself'}`,
    remedy: `${serializer.constructor.name} carries that class${coversSubclasses ? '' : ' alone; addDefaultKryoSerializer covers subclasses too'}.`,
  };
  return madeBy(customCoder, serializer, { name, target, coversSubclasses, expectation });
}
