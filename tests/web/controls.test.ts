// Each of the editor's controls does what it says.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { test } from 'node:test';
import type { CharacterFile, RigFile, Settings } from '../../client/web/src/index.js';
import { addModifier, openStage, save, type } from './editor-page.js';
import { assertNear, SAMPLE_DATA, sinew, until } from './harness.js';
import { character, drawn, grab, labelled, unfold } from './viewer-page.js';

/** Each line is a run of bones, whose first hangs from the bone before the colon. */
function rigOf(...lines: string[]): RigFile {
  const bones = lines.flatMap((line) => {
    const names = line.split(/:? /);
    return names
      .slice(1)
      .map((name, i) => ({ name, parent: names[i], translation: [0, 0.1, 0.05] }));
  });
  return { bones: [{ name: 'root' }, ...bones] };
}

function rangesOf(settings?: Settings): string[] {
  const chains = settings?.chains as { root_bone: string; end_bone: string }[];
  return chains.map((chain) => `${chain.root_bone} to ${chain.end_bone}`);
}

test('the editor', async (t) => {
  const { page, close, spawn } = await openStage(t);
  const press = (label: string) => labelled(page, label).click();
  const preset = async (hero: Awaited<ReturnType<typeof spawn>>, name: string) => {
    await addModifier(page, name);
    return rangesOf(await until(name, () => hero.settingsOf(name, 'spring_chain')));
  };

  await t.test('presets pick bones by name', async (t) => {
    const rig = rigOf(
      'root: pelvis spine01 spine02 neck DEF-head brow.1 brow.2 brow.3 brow.4',
      'spine02: LeftForeArm armor_detail chair',
      'DEF-head: HairRoot J_Sec_Hair1_01 J_Sec_Hair2_01',
      'HairRoot: Pony_Tail.001 Pony_Tail.002 Pony_Tail_end',
      'DEF-head: J_Opt_L_CatEar1 J_Opt_L_CatEar2',
      'DEF-head: ear.R',
      'DEF-head: EarRing',
      'pelvis: 尻尾1 尻尾2 尻尾3',
      'root: tail_IK',
    );
    const hero = await spawn(t, { rig });
    assert.deepEqual(await preset(hero, 'tail'), ['尻尾1 to 尻尾3']);
    assert.deepEqual(await preset(hero, 'hair'), [
      'J_Sec_Hair1_01 to J_Sec_Hair2_01',
      'Pony_Tail.001 to Pony_Tail_end',
    ]);
    assert.deepEqual(await preset(hero, 'ears'), [
      'J_Opt_L_CatEar1 to J_Opt_L_CatEar2',
      'ear.R to ear.R',
    ]);
    await addModifier(page, 'head tracking');
    await hero.stackBecomes('head_tracking,tail,hair,ears');
    assert.equal((await hero.settingsOf('head_tracking', 'look_at'))?.bone, 'DEF-head');
  });

  await t.test(
    'a preset asks when no name fits, and bones can be picked in the scene',
    async (t) => {
      const hero = await spawn(t);
      const pick = async (label: string, bone: string) => {
        await press(`Pick ${label} in the scene`);
        await page.locator(`[data-bone=${bone}]`).click();
      };
      await drawn(page);
      await addModifier(page, 'cape');
      await page.getByText('No bone is named like “cape”').waitFor();
      assert.equal(await hero.stack(), 'gaze,flinch,springs');
      await pick('First bone', 'LeftLowerArm');
      const cape = await until('the cape', () => hero.settingsOf('cape', 'spring_chain'));
      assert.deepEqual(rangesOf(cape), ['LeftLowerArm to LeftHand']);
      await addModifier(page, 'wiggle rotation');
      await page.getByText(/Not applied yet.*bone/).waitFor();
      await pick('bone', 'RightLowerLeg');
      await until(
        'the wiggle',
        async () =>
          (await hero.settingsOf('wiggle_rotation', 'wiggle_rotation'))?.bone === 'RightLowerLeg',
      );
    },
  );

  if (SAMPLE_DATA) {
    const imported = (path: string) =>
      JSON.parse(sinew('import', resolve(SAMPLE_DATA, path))) as CharacterFile;
    await t.test("the Fox's tail", async (t) => {
      const hero = await spawn(t, imported('gltf/Fox.glb'));
      assert.deepEqual(await preset(hero, 'tail'), ['b_Tail01_012 to b_Tail03_014']);
    });
    await t.test("Godette's hair", async (t) => {
      const ranges = await preset(await spawn(t, imported('vrm/Godette_vrm_v4.vrm')), 'hair');
      assert.equal(
        ranges.filter((it) => /^(HairBall|FrontHair)\w+ to \w+_End$/.test(it)).length,
        7,
      );
      assert.equal(ranges.length, 7);
    });
  }

  await t.test('arrow keys in the add menu add nothing', async (t) => {
    await spawn(t);
    await labelled(page, 'Add a modifier').focus();
    for (const key of ['ArrowDown', 'Enter', 'ArrowDown', 'ArrowDown', 'ArrowUp', 'Escape'])
      await page.keyboard.press(key);
    assert.ok(await labelled(page, 'Undo').isDisabled());
    for (const key of ['Enter', 'ArrowDown', 'Enter']) await page.keyboard.press(key);
    await labelled(page, 'Remove hair').waitFor();
  });

  await t.test(
    'a setting is bound to a variable of its kind or a new one, and unbound',
    async (t) => {
      const { client, id, becomes } = await spawn(t, {
        ...character,
        variables: { gaze: [0, 1, 1], vigour: 9 },
      });
      await unfold(page, 'flinch');
      await press('Bind recovery_speed');
      assert.equal(await labelled(page, 'Bind recovery_speed to gaze').count(), 0);
      await press('Bind recovery_speed to vigour');
      await becomes('flinch', 'recovery_speed', 9);
      assert.deepEqual((await save(page)).stack?.[1].bindings, { recovery_speed: 'vigour' });
      await press('Unbind recovery_speed');
      await becomes('flinch', 'recovery_speed', 5);

      await type(page, 'max_angle value', '20');
      await press('Bind falloff');
      await type(page, 'New variable for falloff', 'spread');
      const { variables } = await save(page);
      assert.deepEqual(variables, { gaze: [0, 1, 1], vigour: 9, spread: 0.5 });
      await client.send(id, { tween: { variable: 'spread', to: 0.25, duration: 0 } });
      await becomes('flinch', 'falloff', 0.25);
      await becomes('flinch', 'max_angle', 20);
    },
  );

  await t.test('chains and bindings follow a collider that is renamed or removed', async (t) => {
    const [hair, tail] = ['Hair', 'Tail'].map((it) => ({
      root_bone: `${it}1`,
      end_bone: `${it}5`,
    }));
    const colliders = ['head', 'trunk'].map((name) => ({ name, bone: 'Head', sphere: {} }));
    const chains = [
      { ...hair, colliders: ['head'] },
      { ...tail, exclude_colliders: ['head', 'trunk'] },
    ];
    const bindings = { 'colliders.1.sphere.radius': 'size' };
    const stack = [{ name: 'springs', bindings, spring_chain: { chains, colliders } }];
    await spawn(t, { rig: character.rig, variables: { size: 0.25 }, stack });
    const saved = async () => {
      const entry = (await save(page)).stack?.[0];
      return [(entry?.spring_chain as Settings).chains, entry?.bindings];
    };
    await unfold(page, 'springs');
    await page.getByRole('button', { name: 'colliders 2' }).click();
    await type(page, 'colliders.0.name', 'trunk');
    await page.getByText("colliders.0.name cannot be another's").waitFor();
    await type(page, 'colliders.0.name', 'skull');
    assert.deepEqual(await saved(), [
      [
        { ...hair, colliders: ['skull'] },
        { ...tail, exclude_colliders: ['skull', 'trunk'] },
      ],
      bindings,
    ]);
    await press('Remove colliders.0');
    assert.deepEqual(await saved(), [
      [
        { ...hair, colliders: [] },
        { ...tail, exclude_colliders: ['trunk'] },
      ],
      { 'colliders.0.sphere.radius': 'size' },
    ]);
    await press('Reset colliders');
    assert.deepEqual((await save(page)).stack, stack);
  });

  await t.test(
    'the file loads with a widened capsule, an emptied sphere, and a preset removed',
    async (t) => {
      const { client } = await spawn(t, { ...character, presets: ['dialogue'] });
      await press('Remove dialogue');
      await unfold(page, 'springs');
      await page.getByRole('button', { name: 'colliders 2' }).click();
      await page.getByRole('button', { name: 'trunk' }).click();
      await type(page, 'colliders.0.sphere.radius value', '');
      await type(page, 'colliders.1.capsule.radius value', '0.5');
      assert.equal(await labelled(page, 'colliders.1.capsule.height value').inputValue(), '1');
      await client.define('saved', await save(page));
    },
  );

  await t.test("a low curve's axis stays at zero, and small numbers are shown", async (t) => {
    const { becomes } = await spawn(t);
    await unfold(page, 'springs');
    await type(page, 'chains.0.radius value', '0.0004');
    await becomes('springs', 'chains.0.radius', 0.0004);
    assert.equal(await labelled(page, 'chains.0.radius value').inputValue(), '0.0004');
    await press('Add chains.0.drag_curve');
    const curve = labelled(page, 'chains.0.drag_curve');
    await curve.locator('circle').last().press('Delete');
    await type(page, 'chains.0.drag_curve value', '0.2');
    await becomes('springs', 'chains.0.drag_curve', [[0, 0.2]]);
    assert.deepEqual(await curve.locator('text').allTextContents(), ['0.4', '0']);
  });

  await t.test(
    'motions play, and a position dragged over the blend space is not saved',
    async (t) => {
      const waver = JSON.parse(
        readFileSync('tests/cli/samples/clip-1.json', 'utf8'),
      ) as CharacterFile;
      const places = [
        [0, 0, 0],
        [0, 0, 4],
        [2, 0, 0],
        [-2, 0, 0],
      ];
      const motions = [
        { name: 'rest', clips: [{ clip: 'wave' }] },
        { name: 'move', clips: places.map((at) => ({ clip: 'wave', at })) },
      ];
      const stack = [{ name: 'body', bindings: { position: 'aim' }, animate: { motions } }];
      const { client, id, step, settle, becomes } = await spawn(t, {
        ...waver,
        variables: { aim: [1, 0, 1] },
        stack,
      });
      await unfold(page, 'body');
      await press('Play move');
      await becomes('body', 'motion', 'move');
      const plot = labelled(page, 'Blend space');
      await until('the plot', () => step().then(() => plot.isVisible()));
      await plot.scrollIntoViewIfNeeded();
      const [from, to] = await Promise.all(
        [0, 1].map((i) => plot.locator('rect').nth(i).boundingBox()),
      );
      await grab(page, plot.locator('rect').first(), 0, ((to?.y ?? 0) - (from?.y ?? 0)) / 2);
      await page.mouse.up();
      await settle('body', 'position', (it) => (it as number[])[2] > 1.9);
      assertNear((await client.readValue(id, 'position', 'body')) as number[], [0, 0, 2], 0.1);
      assert.deepEqual((await save(page)).stack, stack);
      await page.getByRole('button', { name: 'Let go' }).click();
      await becomes('body', 'position', [1, 0, 1]);
    },
  );

  await t.test('a ragdoll is dropped and raised, and is saved standing', async (t) => {
    const { client, id, step, stackBecomes } = await spawn(t);
    const reaches = async (phase: string) => {
      await until(phase, async () => {
        await step(20);
        return (await labelled(page, 'Phase').textContent()) === phase;
      });
      return (await client.readBone(id, 'Head')).translation[1];
    };
    await addModifier(page, 'ragdoll');
    await stackBecomes('gaze,flinch,ragdoll,springs');
    await page.getByRole('button', { name: 'Drop', exact: true }).click();
    assert.ok((await reaches('resting')) < 0.7);
    assert.deepEqual((await save(page)).stack?.[2], { name: 'ragdoll', ragdoll: {} });
    await page.getByRole('button', { name: 'Raise', exact: true }).click();
    assert.ok((await reaches('animated')) > 1.4);
  });
  await close();
});
