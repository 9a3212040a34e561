import { useAnswer } from "@/api/queries";
import type { Schema } from "@/api/types";

type Model = Schema["Model"];

export const useModels = (workspaceId: string) => useAnswer("list_models", { workspaceId }).data?.models ?? [];

export const chosenOf = (models: Model[], id: string | null | undefined) =>
  models.find(({ model }) => model === id) ?? models[0];
