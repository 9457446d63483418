(** * Lemmas on sums *)

Lemma sum_le n f g : (forall i, (i < n)%nat -> f i <= g i) -> sum n f <= sum n g.
Proof. induction n; simpl; intros H; [lra | apply Rplus_le_compat; auto]. Qed.

Lemma sum_ext n f g : (forall i, (i < n)%nat -> f i = g i) -> sum n f = sum n g.
Proof. induction n; simpl; intros H; [reflexivity | f_equal; auto]. Qed.

Lemma sum_plus n f g : sum n f + sum n g = sum n (fun i => f i + g i).
Proof. induction n as [|n IH]; simpl; [|rewrite <- IH]; ring. Qed.

Lemma sum_times n c f : c * sum n f = sum n (fun i => c * f i).
Proof. induction n as [|n IH]; simpl; [|rewrite <- IH]; ring. Qed.

Lemma sum_zero n : sum n (fun _ => 0) = 0.
Proof. induction n; simpl; lra. Qed.

Lemma sum_swap m n (f : nat -> nat -> R) :
  sum m (fun i => sum n (f i)) = sum n (fun j => sum m (fun i => f i j)).
Proof. induction m as [|m IH]; simpl; [now rewrite sum_zero | now rewrite IH, sum_plus]. Qed.

Lemma psd_ext n K L : (forall i j, (i < n)%nat -> (j < n)%nat -> K i j = L i j) -> psd n L -> psd n K.
Proof.
  intros E [Hsym Hform]. split; [intros; rewrite !E; auto|]. intros a.
  replace (form n K a) with (form n L a); [apply Hform|].
  apply sum_ext; intros i Hi; apply sum_ext; intros j Hj. now rewrite E.
Qed.

Lemma psd_plus n K L : psd n K -> psd n L -> psd n (fun i j => K i j + L i j).
Proof.
  intros [SK FK] [SL FL]. split; [intros; f_equal; auto|]. intros a.
  replace (form n _ a) with (form n K a + form n L a); [apply Rplus_le_le_0_compat; auto|].
  unfold form. rewrite sum_plus. apply sum_ext; intros. rewrite sum_plus. apply sum_ext; intros. ring.
Qed.

Lemma psd_constant n d : 0 <= d -> psd n (fun _ _ => d).
Proof.
  intros Hd. split; [reflexivity|]. intros a.
  replace (form n _ a) with (d * (sum n a * sum n a)); [apply Rmult_le_pos; [assumption | apply Rle_0_sqr]|].
  rewrite <- Rmult_assoc, (sum_times n _ a). apply sum_ext; intros i _.
  replace (d * sum n a * a i) with (d * a i * sum n a) by ring.
  rewrite sum_times. apply sum_ext; intros. ring.
Qed.

Lemma psd_rescaled n K f : psd n K -> psd n (fun i j => f i * f j * K i j).
Proof.
  intros [Hsym Hform]. split; [intros i j Hi Hj; rewrite (Hsym i j Hi Hj); ring|]. intros a.
  replace (form n _ a) with (form n K (fun i => a i * f i)); [apply Hform|].
  apply sum_ext; intros; apply sum_ext; intros. ring.
Qed.

Ltac nonnegative :=
  lazymatch goal with
  | |- Forall _ _ => constructor; cbn [fst]; nonnegative
  | |- 0 <= _ ^ 2 => apply pow2_ge_0
  | |- 0 <= _ ^ _ => apply pow_le; nonnegative
  | |- 0 <= _ + _ => apply Rplus_le_le_0_compat; nonnegative
  | |- 0 <= _ * _ => apply Rmult_le_pos; nonnegative
  | |- _ => lra
  end.
