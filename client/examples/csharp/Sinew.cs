// The part of Sinew's C API that Gaze.cs uses. Each struct is blittable, and laid out as in C.

using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Sinew
{
    public enum Conversion { FromUnity = 3, ToUnity = 4 }

    public struct Vec3 { public float X, Y, Z; }
    public struct Quat { public float X, Y, Z, W; }
    public struct Point { public double X, Y, Z; }
    public struct Transform { public Vec3 Translation; public Quat Rotation; public Vec3 Scale; }
    public struct Placement { public Point Translation; public Quat Rotation; public Vec3 Scale; }
    public struct Command { public int Kind; public IntPtr Body; }
    public unsafe struct Channel { public void* Values; public UIntPtr Count; public int* Bones; }

    public struct Assignment
    {
        public const int VectorKind = 3;
        public IntPtr Variable;
        public int Kind;
        public Point Vector;
        public double Unused;
    }

    public unsafe struct Frame
    {
        public const uint AllParts = 7;
        public UIntPtr Size;
        public uint Character;
        public byte ByTick;
        public double Time;
        public long Tick;
        public uint RootParts;
        public Placement Root;
        public int Space;
        public Channel Transforms, Translations, Rotations, Scales;
        public Assignment* Variables;
        public UIntPtr VariableCount;
        public IntPtr Events;
        public UIntPtr EventCount;
    }

    public struct ClientDef
    {
        public UIntPtr Size;
        public IntPtr Url, Room;
        public uint TickRate;
        public double Timeout;
        public UIntPtr MaxQueued;
        public IntPtr Allocate, Release, AllocatorContext, Token, CaFile;
        public int Role, Clock;
        public IntPtr Subscription;
        public byte Waits, Predicts, NoResume;
    }

    public unsafe struct Error
    {
        public int Status;
        public fixed byte Field[252];
        public fixed byte Message[512];
    }

    // The libraries own the next three, so their later members can be left out.

    public unsafe struct Asset
    {
        public IntPtr Name;
        public uint TickRate;
        public Command* Commands;
        public UIntPtr CommandCount;
        public IntPtr Rig;
    }

    public unsafe struct Output
    {
        public uint Character;
        public long Tick;
        public double Time;
        public long SkippedTicks;
        public Placement Root;
        public Transform* Bones;
        public UIntPtr BoneCount;
    }

    public unsafe struct Reply
    {
        public int Kind;
        public ulong Sequence;
        public Error Error;
        public uint Character;
        public Output** Outputs;
    }

    public class SinewException : Exception
    {
        public SinewException(string message) : base(message) { }
    }

    // Text that C reads through a struct.
    public sealed class Utf8 : IDisposable
    {
        GCHandle bytes;

        public Utf8(string text)
        {
            bytes = GCHandle.Alloc(Encoding.UTF8.GetBytes(text + "\0"), GCHandleType.Pinned);
        }

        public static implicit operator IntPtr(Utf8 text) => text.bytes.AddrOfPinnedObject();

        public void Dispose() => bytes.Free();
    }

    public static unsafe class Native
    {
        const string Core = "sinew", Assets = "sinew-assets", Client = "sinew-client";

        public static void Check(int status, Error* error)
        {
            if (status != 0)
            {
                throw new SinewException(Marshal.PtrToStringUTF8((IntPtr)error->Field) + ": " +
                                         Marshal.PtrToStringUTF8((IntPtr)error->Message));
            }
        }

        [DllImport(Core)]
        public static extern int sinew_rig_require(IntPtr rig, IntPtr name, out int bone,
                                                   Error* error);
        [DllImport(Core)]
        public static extern Point sinew_convert_point(Conversion conversion, Point point);
        [DllImport(Core)]
        public static extern Placement sinew_convert_placement(Conversion conversion,
                                                               ref Placement placement);
        [DllImport(Core)]
        public static extern void sinew_convert_transforms(Conversion conversion, Transform* from,
                                                           Transform* to, UIntPtr count);

        [DllImport(Assets)]
        public static extern int sinew_asset_load(IntPtr path, IntPtr options, out Asset* asset,
                                                  Error* error);
        [DllImport(Assets)]
        public static extern void sinew_asset_destroy(Asset* asset);

        [DllImport(Client)]
        public static extern int sinew_client_connect(ref ClientDef def, out IntPtr client,
                                                      Error* error);
        [DllImport(Client)]
        public static extern int sinew_client_apply(IntPtr client, Command* command, Reply** reply,
                                                    Error* error);
        [DllImport(Client)]
        public static extern int sinew_client_spawn(IntPtr client, IntPtr profile,
                                                    out uint character, Error* error);
        [DllImport(Client)]
        public static extern int sinew_client_step(IntPtr client, Frame* frames, UIntPtr count,
                                                   out Reply* reply, Error* error);
        [DllImport(Client)]
        public static extern void sinew_client_close(IntPtr client);
    }
}
