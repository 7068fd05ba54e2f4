// The files that Confluent's registry knows by itself, so that schemas import them without a reference.
import type * as Protobuf from 'protobufjs';
import { lazyLibrary } from '../../../../serializers/core/index.js';

/** The package is the file's folder. */
const DEFINITIONS: Partial<Record<string, string>> = {
  'confluent/meta.proto':
    'message Meta { string doc = 1; map<string, string> params = 2; repeated string tags = 3; }',
  'confluent/type/decimal.proto':
    'message Decimal { bytes value = 1; uint32 precision = 2; int32 scale = 3; }',
  'google/type/calendar_period.proto': enumOf(
    'CalendarPeriod',
    'CALENDAR_PERIOD_UNSPECIFIED DAY WEEK FORTNIGHT MONTH QUARTER HALF YEAR',
  ),
  'google/type/color.proto': `import "google/protobuf/wrappers.proto";
    message Color { float red = 1; float green = 2; float blue = 3; google.protobuf.FloatValue alpha = 4; }`,
  'google/type/date.proto': 'message Date { int32 year = 1; int32 month = 2; int32 day = 3; }',
  'google/type/datetime.proto': `import "google/protobuf/duration.proto";
    message DateTime {
      int32 year = 1; int32 month = 2; int32 day = 3; int32 hours = 4; int32 minutes = 5; int32 seconds = 6;
      int32 nanos = 7; oneof time_offset { google.protobuf.Duration utc_offset = 8; TimeZone time_zone = 9; }
    }
    message TimeZone { string id = 1; string version = 2; }`,
  'google/type/dayofweek.proto': enumOf(
    'DayOfWeek',
    'DAY_OF_WEEK_UNSPECIFIED MONDAY TUESDAY WEDNESDAY THURSDAY FRIDAY SATURDAY SUNDAY',
  ),
  'google/type/decimal.proto': 'message Decimal { string value = 1; }',
  'google/type/expr.proto':
    'message Expr { string expression = 1; string title = 2; string description = 3; string location = 4; }',
  'google/type/fraction.proto': 'message Fraction { int64 numerator = 1; int64 denominator = 2; }',
  'google/type/interval.proto': `import "google/protobuf/timestamp.proto";
    message Interval { google.protobuf.Timestamp start_time = 1; google.protobuf.Timestamp end_time = 2; }`,
  'google/type/latlng.proto': 'message LatLng { double latitude = 1; double longitude = 2; }',
  'google/type/money.proto': 'message Money { string currency_code = 1; int64 units = 2; int32 nanos = 3; }',
  'google/type/month.proto': enumOf(
    'Month',
    'MONTH_UNSPECIFIED JANUARY FEBRUARY MARCH APRIL MAY JUNE JULY AUGUST SEPTEMBER OCTOBER NOVEMBER DECEMBER',
  ),
  'google/type/phone_number.proto': `message PhoneNumber {
      message ShortCode { string region_code = 1; string number = 2; }
      oneof kind { string e164_number = 1; ShortCode short_code = 2; }
      string extension = 3;
    }`,
  'google/type/postal_address.proto': `message PostalAddress {
      int32 revision = 1; string region_code = 2; string language_code = 3; string postal_code = 4;
      string sorting_code = 5; string administrative_area = 6; string locality = 7; string sublocality = 8;
      repeated string address_lines = 9; repeated string recipients = 10; string organization = 11;
    }`,
  'google/type/quaternion.proto':
    'message Quaternion { double x = 1; double y = 2; double z = 3; double w = 4; }',
  'google/type/timeofday.proto':
    'message TimeOfDay { int32 hours = 1; int32 minutes = 2; int32 seconds = 3; int32 nanos = 4; }',
};

const PACKAGED = new Map([
  ['google/protobuf/api.proto', lazyLibrary<Protobuf.INamespace>('protobufjs/google/protobuf/api.json')],
  [
    'google/protobuf/descriptor.proto',
    lazyLibrary<Protobuf.INamespace>('protobufjs/google/protobuf/descriptor.json'),
  ],
  [
    'google/protobuf/source_context.proto',
    lazyLibrary<Protobuf.INamespace>('protobufjs/google/protobuf/source_context.json'),
  ],
  ['google/protobuf/type.proto', lazyLibrary<Protobuf.INamespace>('protobufjs/google/protobuf/type.json')],
]);

/** The text of a built-in file of the registry's that is not one of google/protobuf. */
export function builtInText(path: string): string | undefined {
  if (!Object.hasOwn(DEFINITIONS, path)) return undefined;
  return `syntax = "proto3"; package ${path.split('/').slice(0, -1).join('.')}; ${DEFINITIONS[path]}`;
}

/** The definitions in a file of google/protobuf that protobufjs does not have built in, and in those that it imports. */
export function packagedJson(path: string, { common }: typeof Protobuf): Protobuf.INamespace[] {
  const load = PACKAGED.get(path);
  return load ? [common.get('google/protobuf/any.proto')!, load()] : [];
}

function enumOf(name: string, symbols: string): string {
  const values = symbols.split(' ').map((symbol, number) => `${symbol} = ${number};`);
  return `enum ${name} { ${values.join(' ')} }`;
}
