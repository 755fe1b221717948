//! Files from the Finder, and Cmd+Q. Both go to the application's delegate, which is winit's and answers neither.
//! winit relies on its own delegate, so that is given the two methods instead of being replaced.

use std::ptr::NonNull;
use std::sync::LazyLock;

use block2::RcBlock;
use objc2::runtime::{AnyObject, ClassBuilder, Sel};
use objc2::{MainThreadMarker, sel};
use objc2_app_kit::{NSApplication, NSApplicationTerminateReply, NSApplicationWillFinishLaunchingNotification};
use objc2_foundation::{NSArray, NSDictionary, NSNotification, NSNotificationCenter, NSURL, NSUserDefaults, ns_string};

use super::Desktop;

static DESKTOP: LazyLock<Desktop> = LazyLock::new(Desktop::default);

pub(super) fn desktop() -> Desktop {
    // Otherwise AppKit would also hand over each word of the command line as a file.
    let no: &AnyObject = ns_string!("NO");
    let defaults = NSDictionary::from_slices(&[ns_string!("NSTreatUnknownArgumentsAsOpen")], &[no]);
    // SAFETY: its value is a string, which defaults may hold.
    unsafe { NSUserDefaults::standardUserDefaults().registerDefaults(&defaults) };
    // By then winit has made its delegate, and the file that started the program has not yet been delivered.
    let at_launch = RcBlock::new(|_: NonNull<NSNotification>| _ = extend_delegate());
    // SAFETY: the name is AppKit's constant, and the block holds nothing, so any thread may run it.
    let observer = unsafe {
        let name = Some(NSApplicationWillFinishLaunchingNotification);
        NSNotificationCenter::defaultCenter().addObserverForName_object_queue_usingBlock(name, None, None, &at_launch)
    };
    std::mem::forget(observer);
    DESKTOP.clone()
}

fn extend_delegate() -> Option<()> {
    let delegate = NSApplication::sharedApplication(MainThreadMarker::new()?).delegate()?;
    let delegate: &AnyObject = (*delegate).as_ref();
    let mut class = ClassBuilder::new(c"RaypickApplicationDelegate", delegate.class())?;
    // SAFETY: both signatures are those of `NSApplicationDelegate`. The class is a subclass of the object's own that
    // adds no variable and overrides no method, so the object is a valid one of it.
    unsafe {
        class.add_method(sel!(application:openURLs:), open_urls as extern "C-unwind" fn(_, _, _, _));
        class.add_method(sel!(applicationShouldTerminate:), should_terminate as extern "C-unwind" fn(_, _, _) -> _);
        AnyObject::set_class(delegate, class.register());
    }
    Some(())
}

extern "C-unwind" fn open_urls(_: &AnyObject, _: Sel, _: &NSApplication, urls: &NSArray<NSURL>) {
    DESKTOP.open(urls.iter().filter_map(|url| url.to_file_path()));
}

extern "C-unwind" fn should_terminate(_: &AnyObject, _: Sel, _: &NSApplication) -> NSApplicationTerminateReply {
    if DESKTOP.ask_to_quit() {
        NSApplicationTerminateReply::TerminateNow
    } else {
        NSApplicationTerminateReply::TerminateCancel
    }
}
