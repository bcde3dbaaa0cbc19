// Tuning in the viewer loses no work.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { type CharacterFile, settingAt } from '../../client/web/src/index.js';
import { addModifier, openStage, save, type } from './editor-page.js';
import { join, serve, until } from './harness.js';
import { relay } from './relay.js';
import { makeTestAvatar } from './test-avatar.js';
import { type FileSet, makeBeast } from './test-models.js';
import { character, drawn, grab, labelled, open, spawnHero, unfold } from './viewer-page.js';

test('edits in one tab', async (t) => {
  const { page, close, spawn } = await openStage(t);
  const press = (label: string) => labelled(page, label).click();

  await t.test('undo and redo cover every kind of edit, and spare what others did', async (t) => {
    const { client, id, becomes, stackBecomes } = await spawn(t);
    const loaded = await save(page);
    await unfold(page, 'springs');
    await type(page, 'chains.0.drag value', '0.9');
    await labelled(page, 'chains.0.gravity').scrollIntoViewIfNeeded();
    await grab(page, labelled(page, 'chains.0.gravity'), -20, 0);
    await page.mouse.up();
    await press('Remove chains.0');
    await labelled(page, 'Reorder springs').press('ArrowUp');
    await unfold(page, 'gaze');
    await press('Unbind target');
    await press('Remove gaze');
    await addModifier(page, 'breathing');
    await stackBecomes('springs,flinch,breathing');
    const tuned = await save(page);

    for (let i = 0; i < 7; i++) await page.keyboard.press('Control+z');
    assert.ok(await labelled(page, 'Undo').isDisabled());
    assert.deepEqual(await save(page), loaded);
    for (let i = 0; i < 7; i++) await page.keyboard.press('Control+Shift+z');
    assert.deepEqual(await save(page), tuned);

    await client.send(id, { set: { modifier: 'flinch', field: 'parents', value: 3 } });
    await page.getByRole('button', { name: 'Revert' }).click();
    await stackBecomes('gaze,flinch,springs');
    await becomes('springs', 'chains.0.drag', 0.15);
    await becomes('flinch', 'parents', 3);
    await press('Undo');
    await stackBecomes('springs,flinch,breathing');
  });

  await t.test(
    'reset goes back to the loaded value, also of an item that has moved up',
    async (t) => {
      const { becomes } = await spawn(t);
      await unfold(page, 'springs');
      assert.equal(await page.locator('.reset').count(), 0);
      await press('Remove chains.0');
      await type(page, 'chains.0.drag value', '0.9');
      await becomes('springs', 'chains.0.drag', 0.9);
      await press('Reset chains.0.drag');
      await becomes('springs', 'chains.0.drag', 0.125);
      await page.getByRole('button', { name: 'colliders 2' }).click();
      await type(page, 'colliders.0.sphere.radius value', '0.3');
      await becomes('springs', 'colliders.0.sphere.radius', 0.3);
      await press('Reset colliders');
      await becomes('springs', 'colliders.0.sphere.radius', 0.1);
      await becomes('springs', 'colliders', 2);
    },
  );

  await t.test('Escape cancels typing, and a double click removes one modifier', async (t) => {
    await spawn(t);
    await unfold(page, 'flinch');
    for (const [label, text, was] of [
      ['recovery_speed value', '77', '5'],
      ['bone', 'Head', 'Spine'],
    ]) {
      await labelled(page, label).selectText();
      await page.keyboard.type(text);
      await page.keyboard.press('Escape');
      assert.equal(await labelled(page, label).inputValue(), was);
    }
    await unfold(page, 'flinch');
    await press('Remove gaze');
    await labelled(page, 'Remove flinch').hover();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    assert.deepEqual((await save(page)).stack, character.stack?.slice(1));
  });

  await t.test('a refused value holds back no other edit', async (t) => {
    const { becomes } = await spawn(t);
    const refusal = page.getByText(/Not applied yet.*chains\.0\.drag/);
    await unfold(page, 'springs');
    await type(page, 'chains.0.drag value', '7');
    await refusal.waitFor();
    await type(page, 'chains.0.stiffness value', '2');
    await becomes('springs', 'chains.0.stiffness', 2);
    // A collider has one shape, so neither edit is good without the other.
    await page.getByRole('button', { name: 'colliders 2' }).click();
    await press('Add colliders.0.capsule');
    await page.getByText(/Not applied yet.*colliders\.0/).waitFor();
    await press('Remove colliders.0.sphere');
    await becomes('springs', 'colliders.0.capsule.height', 0.5);
    await refusal.waitFor();
    await press('Remove chains.1');
    await becomes('springs', 'chains', 1);
    await becomes('springs', 'chains.0.drag', 0.15);
  });
  await close();
});

test('unsaved tuning survives a reload, a change of room and a long disconnect', async (t) => {
  const { url } = await serve(t, ['--grace-seconds', '0']);
  const link = await relay(t, url);
  const spawn = (room: string) =>
    spawnHero(t, { url, room }, { ...character, hitboxes: [] }, { name: 'Ada' });
  const [hero, namesake] = [await spawn('stage'), await spawn('wings')];
  const { page, close } = await open(t, link.url, '?room=stage', /WebSocket connection/);
  const isTuned = async ({ client, id, settle, stack, step }: typeof hero) => {
    await settle('flinch', 'parents', (it) => it === 4);
    await until('the stack', async () => (await stack()) === 'flinch,breathing,springs');
    await until('hitboxes', async () => {
      await step();
      return (await client.readBlueprint(id)).profile.hitboxes.length > 0;
    });
  };
  await page.getByText('Fit hitboxes').click();
  await page.getByText('Unsaved edits').waitFor();
  await labelled(page, 'Undo').click();
  assert.equal((await save(page)).hitboxes, undefined);
  await labelled(page, 'Redo').click();
  await labelled(page, 'Remove gaze').click();
  await addModifier(page, 'breathing');
  await unfold(page, 'flinch');
  await type(page, 'parents value', '4');
  await isTuned(hero);

  await page.reload();
  await labelled(page, 'Undo').click();
  await hero.settle('flinch', 'parents', (it) => it === 0);
  await labelled(page, 'Redo').click();
  await isTuned(hero);

  // A namesake may be another character, so it is only offered the tuning.
  await labelled(page, 'Room').selectOption('wings');
  await page.getByText('You left unsaved edits').waitFor();
  assert.equal(await namesake.stack(), 'gaze,flinch,springs');
  await page.getByRole('button', { name: 'Apply' }).click();
  await isTuned(namesake);

  await labelled(page, 'Room').selectOption('stage');
  await page.getByText('Unsaved edits').waitFor();
  link.deafen();
  await hero.client.despawn(hero.id);
  await unfold(page, 'springs');
  await type(page, 'chains.0.drag value', '7');
  await labelled(page, 'springs influence').fill('0.5');
  await hero.client.spawn('hero', { character: hero.id, metadata: { name: 'Ada' } });
  link.cut();
  await isTuned(hero);
  await hero.settle('springs', 'influence', (it) => it === 0.5);
  await page.getByText(/Not applied yet.*drag/).waitFor();

  const online = await save(page);
  link.close();
  await page.getByText('Reconnecting…').first().waitFor();
  assert.deepEqual(await save(page), online);
  await close();
});

test("a dropped model's tuning is not lost", async (t) => {
  const { url } = await serve(t);
  const { page, close } = await open(t, url);
  const drop = async (name: string, buffer = makeTestAvatar(), more: FileSet = {}) => {
    const files = Object.entries({ [name]: buffer, ...more });
    await page
      .locator('.actions input')
      .setInputFiles(files.map(([name, buffer]) => ({ name, buffer, mimeType: '' })));
    await page.getByRole('button', { name, exact: true, pressed: true }).waitFor();
  };
  await drop('ada.vrm');
  const other = await join(t, { url, room: 'sandbox', subscription: { rate: 1 } });
  const hasInfluence = (wanted: number) =>
    until(`an influence of ${wanted}`, async () => {
      const id = Math.max(...other.characters.keys(), 1);
      return (await other.readValue(id, 'influence', 'springs').catch(() => null)) === wanted;
    });
  await labelled(page, 'springs influence').fill('0.25');
  await hasInfluence(0.25);
  await drop('bea.vrm');
  await hasInfluence(1);
  await page.reload();
  await page.getByText('Drop ada.vrm again').waitFor();
  await drop('ada.vrm');
  await hasInfluence(0.25);

  const { 'beast.gltf': gltf, ...parts } = makeBeast();
  const dropBeast = (buffer = gltf) => drop('beast.gltf', buffer, parts);
  const tailHas = (key: string, wanted: number) =>
    until(`a tail whose ${key} is ${wanted}`, async () => {
      const id = Math.max(...other.characters.keys(), 1);
      const value = await other.readValue(id, `chains.0.${key}`, 'tail').catch(() => null);
      return Math.abs(Number(value) / wanted - 1) < 1e-3;
    });
  const apply = page.getByRole('button', { name: 'Apply' });
  const reload = async () => {
    await page.reload();
    await page.locator('main[data-state=joined]').waitFor();
  };
  let saved: CharacterFile;

  await t.test('its lengths follow the unit, which is kept', async () => {
    await dropBeast();
    await addModifier(page, 'tail');
    const tail = (await save(page)).stack?.at(-1);
    const length = Number(settingAt(tail, 'spring_chain.chains.0.end_bone_length'));
    await labelled(page, 'Unit').selectOption('Millimetres');
    await tailHas('end_bone_length', length / 10);
    await reload();
    await dropBeast();
    assert.equal(await labelled(page, 'Unit').inputValue(), '0.001');
    await tailHas('end_bone_length', length / 10);
    saved = await save(page);
  });

  await t.test('edits of a saved file stay when its mesh comes', async () => {
    await reload();
    await drop('beast.json', Buffer.from(JSON.stringify(saved)));
    await unfold(page, 'tail');
    await type(page, 'chains.0.stiffness value', '3.21');
    await tailHas('stiffness', 3.21);
    await page
      .locator('.actions input')
      .setInputFiles(
        Object.entries(makeBeast()).map(([name, buffer]) => ({ name, buffer, mimeType: '' })),
      );
    await page.getByText('As tuned in beast.json').waitFor();
    await tailHas('stiffness', 3.21);
    await reload();
    await page.getByText(/Drop .*beast.json.* again/).waitFor();
  });

  await t.test("a new export is offered every tab's edits", async () => {
    // A new tab differs from a reloaded one only in this.
    const reopen = async () => {
      await reload();
      await page.evaluate(() => sessionStorage.clear());
    };
    await reopen();
    await dropBeast();
    await labelled(page, 'flinch active').click();
    await reopen();
    await dropBeast(Buffer.from(gltf.toString().replaceAll('"body"', '"trunk"')));
    await apply.nth(1).click();
    await apply.click();
    await tailHas('stiffness', 3.21);
    assert.equal((await save(page)).stack?.[0].active, false);
  });
  await close();
});

test('a drag that is interrupted leaves nothing behind', async (t) => {
  const { url } = await serve(t);
  const link = await relay(t, url);
  const { client, id, step, stack } = await spawnHero(t, { url });
  const { page, close } = await open(t, link.url, '', /WebSocket connection/);
  const hipsAt = async () => {
    await step(10);
    return (await client.readBone(id, 'Hips')).translation[0];
  };
  const isBound = async () => {
    await step();
    return (await client.readBlueprint(id)).profile.stack[0].bindings.length > 0;
  };
  await drawn(page);
  await labelled(page, 'Gizmos of gaze').click();
  await grab(page, page.getByTitle('gaze target', { exact: true }), 40, 0);
  await until('the target to be unbound', async () => !(await isBound()));
  const address = page.url();
  await page.goto('about:blank');
  await page.mouse.up();
  await until('the target to be bound again', isBound);
  await page.goto(address);

  await drawn(page);
  await grab(page, page.locator('canvas'), 60, 0);
  await until('it to be carried', async () => (await hipsAt()) > 0.25);
  link.close();
  await until('it to come down', async () => (await hipsAt()) === 0);
  await close();
  const next = await open(t, url);
  await until('the carrier to be removed', async () => (await stack()) === 'gaze,flinch,springs');
  await next.close();
});
