import { fieldsOf, valueText } from "../model/operators";

/** Wraps between fields, and sets their names back so that the values stand out. */
export const Json = ({ value }: { value: unknown }) =>
  fieldsOf(valueText(value)).map(([name, rest], index) => (
    <span className="json-field" key={index}>
      <span className="muted">{name}</span>
      {rest}
    </span>
  ));
