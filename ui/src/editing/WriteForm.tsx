import { useMutation } from "@tanstack/react-query";
import { type FormEvent, type ReactNode, useState } from "react";
import { needsToken, statusOf } from "../api/client";
import { queryClient } from "../api/queries";
import { saveToken } from "../api/tokens";
import { fullSentence } from "../model/format";
import { TokenField } from "../widgets/states";

interface Props<T> {
  /** Is given the form's fields, and the name and value of the button that was pressed. */
  write: (field: (name: string) => string) => Promise<T>;
  onDone: (answer: T) => void;
  /** Such as "Not saved." */
  failure: string;
  className?: string;
  buttons: ReactNode;
  children: ReactNode;
}

/** A form that changes something on the server. It asks for the write token if need be, and keeps what was typed. */
export function WriteForm<T>({ write, onDone, failure, className = "stack", buttons, children }: Props<T>) {
  const [askToken, setAskToken] = useState(false);
  const { mutate, error, isPending } = useMutation({
    mutationFn: write,
    onSuccess: (answer) => queryClient.invalidateQueries().then(() => onDone(answer)),
    onError: (refusal) => (needsToken(refusal) ? setAskToken(true) : void queryClient.invalidateQueries()),
  });
  const submit = (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    if (isPending) return;
    const form = new FormData(event.currentTarget, (event.nativeEvent as SubmitEvent).submitter);
    const field = (name: string) => String(form.get(name) ?? "").trim();
    if (field("token")) saveToken("write", field("token"));
    mutate(field);
  };
  return (
    <form className={className} onSubmit={submit} aria-busy={isPending}>
      {children}
      {error && (
        <p className="error" role="alert">
          {/* With no answer, the change may have been made all the same. */}
          {statusOf(error) === 0 ? "It is not known whether that was done." : failure}{" "}
          {statusOf(error) === 401 ? "This takes the write token." : fullSentence(error.message)}
        </p>
      )}
      {askToken && <TokenField right="write" />}
      <div className="inline">{buttons}</div>
    </form>
  );
}
