// Arithmetic on `position`. A message is shorter than 2³¹ bytes, so `| 0` only spares V8 its tests for overflow.
import { type Code, js } from '../../core/index.js';

export function positionPlus(offset: Code | number): Code {
  return offset === 0 ? js`position` : js`(position + ${offset}) | 0`;
}

export function advance(size: Code | number): Code {
  return js`position = ${positionPlus(size)};`;
}
