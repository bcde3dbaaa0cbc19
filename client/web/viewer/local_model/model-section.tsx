// The panel's controls for a dropped model.
import type { Session } from '../session.js';
import { dropClips, localModel, showAs } from './drop.js';
import type { LocalModel } from './local-model.js';

const UNITS = new Map([
  [1, 'Metres'],
  [0.01, 'Centimetres'],
  [0.001, 'Millimetres'],
  [0.0254, 'Inches'],
]);

/** An input that gives its files, and can then be given the same ones again. */
export function FileButton({ label, take }: { label: string; take: (files: File[]) => void }) {
  return (
    <label class="button file">
      {label}
      <input
        type="file"
        multiple
        onChange={({ currentTarget }) => {
          take([...(currentTarget.files ?? [])]);
          currentTarget.value = '';
        }}
      />
    </label>
  );
}

function Unit({ model }: { model: LocalModel }) {
  const { body } = model.parts;
  const units = new Map([[body.unit, `${body.unit} m`], ...UNITS]);
  return (
    <div class="field">
      <span class="name">Unit</span>
      <select
        aria-label="Unit"
        value={body.unit}
        onChange={({ currentTarget }) => showAs(model, body, Number(currentTarget.value))}
      >
        {[...units].map(([unit, name]) => (
          <option key={unit} value={unit}>
            {name}
          </option>
        ))}
      </select>
      <output title="The size of its skeleton">{body.anatomy.height.toPrecision(3)} m</output>
    </div>
  );
}

export function ModelSection({ session }: { session: Session }) {
  const model = localModel.value;
  if (!model?.id.value || model.id.value !== session.selected.value?.id) return null;
  const { body, tuning } = model.parts;
  const [motions, motion] = [model.motions.value, model.motion.value];
  const { source } = motion;
  return (
    <section class="model">
      <h2>Model</h2>
      <div class="field">
        <span class="name">Clip</span>
        <select
          aria-label="Clip"
          value={motions.indexOf(motion)}
          onChange={({ currentTarget }) => {
            model.play(motions[currentTarget.selectedIndex]);
            currentTarget.selectedIndex = motions.indexOf(model.motion.value);
          }}
        >
          {motions.map(({ label }, index) => (
            <option key={index} value={index}>
              {label}
            </option>
          ))}
        </select>
        <FileButton label="Add…" take={(files) => dropClips(model, files)} />
      </div>
      {!tuning && <Unit model={model} />}
      {source?.kind === 'mesh' && source.name !== body.name && (
        <button onClick={() => showAs(model, source, source.unit)}>
          Show {source.name} itself
        </button>
      )}
      {tuning && (
        <p class="legend">
          {tuning === body
            ? 'Drop the model that this file was made from to see its mesh.'
            : `As tuned in ${tuning.name}.`}
        </p>
      )}
      {body.warnings.map((warning) => (
        <p key={warning} class="legend">
          {warning}
        </p>
      ))}
    </section>
  );
}
