import { useMutation } from "@tanstack/react-query";
import { clsx } from "clsx";
import type { ReactNode } from "react";
import { Button, type Look } from "./Button";
import { Notice } from "./Notice";

export interface Fields {
  text: (name: string) => string;
  /** Undefined for a field that is empty or absent. */
  optional: (name: string) => string | undefined;
  has: (name: string) => boolean;
}

export interface FormProps {
  submit: string;
  look?: Look;
  onSubmit: (fields: Fields, form: HTMLFormElement) => Promise<unknown>;
  children?: ReactNode;
}

/** Shows that it is busy, and why it was refused. */
export function Form(props: FormProps & { isWide?: boolean; cancel?: ReactNode }) {
  const { submit, look = "primary", onSubmit, isWide, cancel, children } = props;
  const sending = useMutation({ mutationFn: (form: HTMLFormElement) => onSubmit(fieldsOf(form), form) });
  return (
    <form
      className="flex flex-col gap-4"
      onSubmit={(event) => {
        event.preventDefault();
        if (!sending.isPending) sending.mutate(event.currentTarget);
      }}
    >
      {children}
      {sending.error && (
        <Notice tone="danger" role="alert">
          {sending.error.message}
        </Notice>
      )}
      <div className={clsx("flex gap-2", cancel && "justify-end")}>
        {cancel}
        <Button type="submit" look={look} busy={sending.isPending} className={clsx(isWide && "flex-1")}>
          {submit}
        </Button>
      </div>
    </form>
  );
}

function fieldsOf(form: HTMLFormElement): Fields {
  const data = new FormData(form);
  const text = (name: string) => String(data.get(name) ?? "");
  return { text, optional: (name) => text(name) || undefined, has: (name) => data.has(name) };
}
