import { useId, type ComponentProps, type ReactNode } from "react";

interface Labelled {
  label: string;
  hint?: string | undefined;
}

type Wiring = { id: string; "aria-describedby": string | undefined };

function Frame({ label, hint, children }: Labelled & { children: (wiring: Wiring) => ReactNode }) {
  const id = useId();
  return (
    <div className="flex flex-col gap-1">
      <label htmlFor={id} className="font-medium">
        {label}
      </label>
      {children({ id, "aria-describedby": hint && `${id}-hint` })}
      {hint && (
        <p id={`${id}-hint`} className="text-xs text-muted">
          {hint}
        </p>
      )}
    </div>
  );
}

export function Field({ label, hint, ...input }: Labelled & ComponentProps<"input">) {
  return <Frame {...{ label, hint }}>{(wiring) => <input className="control" {...wiring} {...input} />}</Frame>;
}

export function TextField({ label, hint, ...input }: Labelled & ComponentProps<"textarea">) {
  return (
    <Frame {...{ label, hint }}>
      {(wiring) => <textarea rows={5} className="control h-auto py-1.5" {...wiring} {...input} />}
    </Frame>
  );
}

export function SelectField({ label, hint, ...select }: Labelled & ComponentProps<"select">) {
  return (
    <Frame {...{ label, hint }}>{(wiring) => <select className="control px-1.5" {...wiring} {...select} />}</Frame>
  );
}

export function Checkbox({ label, hint, ...input }: Labelled & ComponentProps<"input">) {
  return (
    <label className="flex gap-2">
      <input type="checkbox" className="mt-0.5 size-4 shrink-0 accent-accent" {...input} />
      <span className="font-medium">
        {label}
        {hint && <span className="block text-xs font-normal text-muted">{hint}</span>}
      </span>
    </label>
  );
}

export function FileField(field: Labelled & ComponentProps<"input">) {
  const look = "file:mr-3 file:h-8 file:rounded-md file:border file:border-edge file:px-3 file:font-medium";
  return <Field type="file" required className={look} {...field} />;
}

export function NewPasswordField({ label = "Password" }: { label?: string }) {
  const rules = { required: true, minLength: 10, autoComplete: "new-password" };
  return <Field label={label} name="password" type="password" hint="Ten characters or more." {...rules} />;
}
