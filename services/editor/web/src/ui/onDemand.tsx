import { useEffect, useState, type ComponentType } from "react";
import { Loading } from "./Loaded";

/** Like `React.lazy`, whose Suspense fallback would hold every first load back for 300 ms. */
export function onDemand<Props extends object>(load: () => Promise<{ default: ComponentType<Props> }>) {
  let cached: { default: ComponentType<Props> } | undefined;
  return function OnDemand(props: Props) {
    const [module, setModule] = useState(cached);
    const [failure, setFailure] = useState<unknown>();
    useEffect(() => {
      load().then((loaded) => setModule((cached = loaded)), setFailure);
    }, []);
    if (failure) throw failure;
    return module ? <module.default {...props} /> : <Loading />;
  };
}
