// A character turns on the spot, and keeps its eyes on one point. Everything outside Step() is in
// Unity's space. With Sinew's libraries on the library path:
//
//     sinew demo --print-character > mannequin.json
//     mcs -unsafe Gaze.cs Sinew.cs && mono Gaze.exe mannequin.json tcp://127.0.0.1:7400

using System;
using Sinew;
using static Sinew.Native;

// In Unity, a MonoBehaviour would make one in Start(), and step it in LateUpdate().
sealed unsafe class Character : IDisposable
{
    readonly Asset* asset;
    readonly IntPtr client;
    readonly uint id;
    readonly Utf8 gaze = new Utf8("gaze");

    public Character(string file, string url)
    {
        Error error;
        using (Utf8 path = new Utf8(file), address = new Utf8(url))
        {
            Check(sinew_asset_load(path, IntPtr.Zero, out asset, &error), &error);
            var def = new ClientDef
            {
                Size = (UIntPtr)sizeof(ClientDef), Url = address, TickRate = asset->TickRate,
            };
            Check(sinew_client_connect(ref def, out client, &error), &error);
        }
        for (uint i = 0; i < (uint)asset->CommandCount; i++)
        {
            Check(sinew_client_apply(client, &asset->Commands[i], null, &error), &error);
        }
        Check(sinew_client_spawn(client, asset->Name, out id, &error), &error);
    }

    public int FindBone(string name)
    {
        Error error;
        int bone;
        using (var text = new Utf8(name))
        {
            Check(sinew_rig_require(asset->Rig, text, out bone, &error), &error);
        }
        return bone;
    }

    // pose holds the animator's local transforms, or none at first. It gets the modified ones.
    public void Step(double time, Placement root, Point target, ref Transform[] pose)
    {
        var variable = new Assignment
        {
            Variable = gaze, Kind = Assignment.VectorKind,
            Vector = sinew_convert_point(Conversion.FromUnity, target),
        };
        var frame = new Frame
        {
            Size = (UIntPtr)sizeof(Frame), Character = id, Time = time, RootParts = Frame.AllParts,
            Root = sinew_convert_placement(Conversion.FromUnity, ref root),
            Variables = &variable, VariableCount = (UIntPtr)1,
        };
        Error error;
        Reply* reply;
        fixed (Transform* bones = pose)
        {
            frame.Transforms = new Channel { Values = bones, Count = (UIntPtr)pose.Length };
            sinew_convert_transforms(Conversion.FromUnity, bones, bones, frame.Transforms.Count);
            Check(sinew_client_step(client, &frame, (UIntPtr)1, out reply, &error), &error);
        }
        Output* output = reply->Outputs[0];
        Array.Resize(ref pose, (int)output->BoneCount);
        fixed (Transform* bones = pose)
        {
            sinew_convert_transforms(Conversion.ToUnity, output->Bones, bones, output->BoneCount);
        }
    }

    public void Dispose()
    {
        sinew_client_close(client);
        sinew_asset_destroy(asset);
        gaze.Dispose();
    }
}

static class Gaze
{
    // As Quaternion.Euler(0, degrees, 0).
    static Quat Yaw(double degrees) => new Quat
    {
        Y = (float)Math.Sin(degrees * Math.PI / 360), W = (float)Math.Cos(degrees * Math.PI / 360),
    };

    static void Play(Character hero)
    {
        int hips = hero.FindBone("Hips"), head = hero.FindBone("Head");
        var root = new Placement
        {
            Translation = { X = 10 }, Rotation = Yaw(0), Scale = { X = 1, Y = 1, Z = 1 },
        };
        var target = new Point { X = 12, Y = 1.6, Z = 2 };

        // Without an animator, the first answer stands in for its pose, less the gaze.
        var rest = new Transform[0];
        hero.Step(0, root, target, ref rest);
        float reach = rest[hero.FindBone("RightHand")].Translation.X;
        Console.WriteLine(FormattableString.Invariant(
            $"the right forearm goes {reach:0.00} along x"));
        rest[head].Rotation = Yaw(0);

        for (int tick = 1; tick <= 60; tick++)
        {
            var pose = (Transform[])rest.Clone();
            pose[hips].Rotation = Yaw(tick); // The game's own animation: a degree a tick.
            hero.Step(tick / 60.0, root, target, ref pose);

            Quat turn = pose[head].Rotation;
            double degrees = Math.Atan(turn.Y / turn.W) * 360 / Math.PI;
            Console.WriteLine(FormattableString.Invariant(
                $"tick {tick}: the head is turned {degrees:0.0} degrees"));
        }
    }

    static int Main(string[] arguments)
    {
        if (arguments.Length != 2)
        {
            Console.Error.WriteLine("Usage: Gaze.exe CHARACTER URL");
            return 2;
        }
        try
        {
            using (var hero = new Character(arguments[0], arguments[1]))
            {
                Play(hero);
            }
            return 0;
        }
        catch (SinewException error)
        {
            Console.Error.WriteLine(error.Message);
            return 1;
        }
    }
}
