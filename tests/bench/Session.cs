// Times the Unity package's engine-free layer as session.c times the C API, and prints the
// microseconds of a character's frame: Session.exe SCENE_FOLDER CHARACTERS

using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using Sinew;
using Sinew.Native;
using static Sinew.Native.Api;
using static Sinew.SinewException;

static unsafe class SessionBench
{
    const int Rounds = 40, Steps = 6000;

    static readonly List<BonePose> roots = new List<BonePose>();
    static readonly List<BonePose[]> poses = new List<BonePose[]>();

    [DllImport("libc")]
    static extern int clock_gettime(int clock, long* time);

    // The clock of bench.h.
    static double Microseconds()
    {
        const int threadProcessorTime = 3;
        long* time = stackalloc long[2];
        clock_gettime(threadProcessorTime, time);
        return time[0] * 1e6 + time[1] / 1e3;
    }

    // A world fills in the bones that the file's frames leave out.
    static void ReadPoses(string path, Asset asset)
    {
        sinew_error error;
        sinew_world* world;
        sinew_frames* file;
        sinew_frames_line* line;
        uint character;
        Check(sinew_world_create(null, &world, &error), &error);
        var name = (byte*)Marshal.StringToHGlobalAnsi(path);
        Check(sinew_frames_open(name, asset.Handle->rig, null, &file, &error), &error);
        for (int i = 0; i < (int)asset.Handle->command_count; i++)
        {
            Check(sinew_world_apply(world, &asset.Handle->commands[i], &error), &error);
        }
        Check(sinew_world_spawn(world, asset.Handle->name, &character, &error), &error);
        while (sinew_frames_read(file, &line, &error) == sinew_status.SINEW_OK && line != null)
        {
            sinew_frame frame = *line->frame;
            frame.character = character;
            var pose = new BonePose[asset.Skeleton.Count];
            fixed (BonePose* first = pose)
            {
                var bones = (sinew_transform*)first;
                Check(sinew_character_preview(world, &frame, bones, &error), &error);
                sinew_convert_transforms(sinew_conversion.SINEW_TO_UNITY, bones, bones,
                    (UIntPtr)pose.Length);
            }
            poses.Add(pose);
            roots.Add(new BonePose(Vec3.From(frame.root.translation),
                Quat.From(frame.root.rotation)));
        }
    }

    static void PlayFrame(Session session, SessionAvatar[] avatars, int tick)
    {
        for (int i = 0; i < avatars.Length; i++)
        {
            int frame = (tick + 37 * i) % poses.Count;
            poses[frame].CopyTo(avatars[i].Bones, 0);
            avatars[i].SetInput(roots[frame]);
        }
        session.Update(tick / 60.0);
        foreach (SessionAvatar avatar in avatars)
        {
            avatar.Draw();
        }
    }

    static void Main(string[] arguments)
    {
        var asset = new Asset($"{arguments[0]}/character.json");
        ReadPoses($"{arguments[0]}/frames.jsonl", asset);
        var session = new Session();
        session.Define(asset);
        SessionAvatar[] avatars = Array.ConvertAll(new int[int.Parse(arguments[1])],
            _ => session.Spawn(asset.Name, asset.Skeleton));
        double best = double.MaxValue;
        for (int round = 0, tick = 0, ticks = 1 + Steps / avatars.Length; round < Rounds; round++)
        {
            double start = Microseconds();
            for (int i = 0; i < ticks; i++)
            {
                PlayFrame(session, avatars, tick++);
            }
            best = Math.Min(best, (Microseconds() - start) / (ticks * avatars.Length));
        }
        Console.WriteLine(FormattableString.Invariant($"{best:0.00}"));
    }
}
