use std::sync::{Mutex, mpsc};

fn main() {
    let (sum, (sender, squares)) = (Mutex::new(0), mpsc::channel());
    std::thread::scope(|scope| {
        for number in 1..=4 {
            let (sum, sender) = (&sum, sender.clone());
            scope.spawn(move || {
                std::hint::spin_loop();
                *sum.lock().unwrap() += number;
                sender.send(number * number).unwrap();
            });
        }
    });
    println!("{} {}", sum.lock().unwrap(), squares.try_iter().sum::<u32>());
}
