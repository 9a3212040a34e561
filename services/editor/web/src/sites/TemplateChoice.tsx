import { useAnswer } from "@/api/queries";
import { Checkbox } from "@/ui/Field";

export function TemplateChoice({
  chosen,
  onChoose,
}: {
  chosen: string | undefined;
  onChoose: (template: string) => void;
}) {
  const templates = useAnswer("list_templates", {}).data?.templates ?? [];
  if (templates.length < 2) return null;
  return (
    <fieldset className="grid gap-3 sm:grid-cols-3">
      <legend className="mb-1.5 text-xs font-medium text-muted">Start from</legend>
      {templates.map(({ template, title, description }, index) => (
        <div key={template} className="card grid has-checked:border-accent *:cursor-pointer *:p-3">
          <Checkbox
            type="radio"
            name="template"
            label={title}
            hint={description}
            checked={chosen ? template === chosen : index === 0}
            onChange={() => onChoose(template)}
          />
        </div>
      ))}
    </fieldset>
  );
}
