import { CircleAlert } from "lucide-react";
import type { Schema } from "@/api/types";
import { describeError } from "@/chat/references";
import { Step } from "./Step";

export function ErrorSteps({ errors }: { errors: Schema["PageError"][] }) {
  return errors.map((error, index) => (
    <Step key={index} icon={CircleAlert} summary={describeError(error)}>
      <samp>{error.message}</samp>
    </Step>
  ));
}
