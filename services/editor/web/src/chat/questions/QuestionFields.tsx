import type { Schema } from "@/api/types";
import { Checkbox, Field } from "@/ui/Field";

type Question = Schema["Question"];

/** Inputs are named by position, since a label is the model's and could be any text. */
export function QuestionFields({ question }: { question: Question }) {
  if (question.kind === "choice") {
    return question.options.map((option, index) => (
      <Checkbox
        key={index}
        type={question.multiple ? "checkbox" : "radio"}
        name="choice"
        value={index}
        label={option}
      />
    ));
  }
  if (question.kind !== "form") return null;
  return question.fields.map(({ label, kind, required }, index) =>
    kind === "boolean" ? (
      <Checkbox key={index} label={label} name={`field-${index}`} />
    ) : (
      <Field key={index} label={label} name={`field-${index}`} type={kind} step="any" required={required} />
    ),
  );
}

export function readFields(question: Question, data: FormData): Partial<Schema["Answer"]> {
  if (question.kind === "choice") {
    return { choices: question.options.filter((_, index) => data.getAll("choice").includes(String(index))) };
  }
  if (question.kind !== "form") return {};
  const entries = question.fields.flatMap(({ label, kind }, index): [string, unknown][] => {
    const value = data.get(`field-${index}`);
    if (kind === "boolean") return [[label, value !== null]];
    return value ? [[label, kind === "number" ? Number(value) : value]] : [];
  });
  return { values: Object.fromEntries(entries) };
}
