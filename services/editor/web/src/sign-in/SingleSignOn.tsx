import { call } from "@/api/call";
import { reportFailure, useAnswer } from "@/api/queries";
import { Button } from "@/ui/Button";

function goToProvider(invitation?: string) {
  const leaving = call("begin_single_sign_on", { invitation }).then(({ url }) => location.assign(url));
  reportFailure("Single sign-on did not start", leaving);
}

export function SingleSignOn({ invitation }: { invitation?: string }) {
  const provider = useAnswer("get_sign_in_options", {}).data?.singleSignOn;
  if (!provider) return null;
  return (
    <>
      <p className="flex items-center gap-3 text-xs text-muted before:flex-1 before:border-t before:border-line after:flex-1 after:border-t after:border-line">
        or
      </p>
      <Button onClick={() => goToProvider(invitation)}>Continue with {provider}</Button>
    </>
  );
}
