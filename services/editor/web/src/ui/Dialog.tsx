import { clsx } from "clsx";
import { Dialog as Primitive } from "radix-ui";
import { Fragment, useEffect, type ReactNode } from "react";
import { useLocation } from "wouter";
import { create } from "zustand";
import { Button } from "./Button";
import { Form, type FormProps } from "./Form";

const useDialog = create<{ dialog: ReactNode; serial: number; opener: Element | null }>(() => ({
  dialog: null,
  serial: 0,
  opener: null,
}));

/** One dialog shows at a time. It outlives the menu or row that asked for it. */
export function showDialog(dialog: ReactNode) {
  const menuTrigger = document.activeElement?.closest("[role=menu]")?.getAttribute("aria-labelledby");
  const focused = menuTrigger ? document.getElementById(menuTrigger) : document.activeElement;
  useDialog.setState((was) => ({ dialog, serial: was.serial + 1, opener: was.dialog ? was.opener : focused }));
}

export const closeDialog = () => useDialog.setState({ dialog: null });

export function DialogHost() {
  const { dialog, serial } = useDialog();
  const [page] = useLocation();
  useEffect(() => closeDialog, [page]);
  return <Fragment key={serial}>{dialog}</Fragment>;
}

function restoreFocus(event: Event) {
  event.preventDefault();
  const { dialog, opener } = useDialog.getState();
  if (!dialog && opener instanceof HTMLElement) opener.focus();
}

interface Props {
  title: string;
  description?: string;
  children?: ReactNode;
}

export function Dialog({ title, description, isWide, children }: Props & { isWide?: boolean }) {
  return (
    <Primitive.Root open onOpenChange={closeDialog}>
      <Primitive.Portal>
        <Primitive.Overlay className="fixed inset-0 z-40 grid place-items-center overflow-y-auto bg-scrim p-4">
          <Primitive.Content
            onCloseAutoFocus={restoreFocus}
            {...(!description && { "aria-describedby": undefined })}
            className={clsx(
              "card flex w-full min-w-0 flex-col gap-4 rounded-xl p-5 shadow-xl outline-none",
              isWide ? "max-w-6xl" : "max-w-md",
            )}
          >
            <div className="space-y-1 wrap-anywhere">
              <Primitive.Title className="text-[15px] font-semibold">{title}</Primitive.Title>
              {description && <Primitive.Description className="text-muted">{description}</Primitive.Description>}
            </div>
            {children}
          </Primitive.Content>
        </Primitive.Overlay>
      </Primitive.Portal>
    </Primitive.Root>
  );
}

/** Closes once submitted, unless another dialog has taken its place. With no fields it is a confirmation. */
export function FormDialog({ title, description, onSubmit, ...form }: Props & FormProps) {
  return (
    <Dialog title={title} description={description}>
      <Form
        {...form}
        cancel={<Button onClick={closeDialog}>Cancel</Button>}
        onSubmit={async (...submission) => {
          const { serial } = useDialog.getState();
          await onSubmit(...submission);
          if (useDialog.getState().serial === serial) closeDialog();
        }}
      />
    </Dialog>
  );
}
